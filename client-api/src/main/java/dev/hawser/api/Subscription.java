package dev.hawser.api;

/** One listener's interest in a resource. It outlives reconnects. */
public interface Subscription extends AutoCloseable {
  /** Returns the URI that was subscribed to. */
  String uri();

  /**
   * Returns false once it was closed, its server refused to restore it, or its connection was
   * closed.
   */
  boolean isActive();

  /**
   * Returns false if the server accepted the subscription but offers no stream to send updates on,
   * so that none will come.
   */
  boolean hasPushChannel();

  /**
   * Stops the updates. The server is told when the last listener of the URI leaves. Does not block.
   */
  @Override
  void close();
}
