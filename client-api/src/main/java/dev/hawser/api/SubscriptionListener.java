package dev.hawser.api;

/** Hears of one resource, in order, on the callback executor. It may call the client. */
@FunctionalInterface
public interface SubscriptionListener {
  /** The resource changed, or may have. */
  void onUpdate(ResourceUpdate update);

  /** The server refused to restore the subscription, which has ended. */
  default void onEnded(McpException cause) {}
}
