package dev.hawser.internal.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.hawser.api.McpException;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.wire.Message;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** One way to one server, for one generation. Safe for any thread; no method blocks for long. */
public interface Transport {
  /** Hears what arrives. It is called on I/O threads, and also after {@link #close}. */
  interface Listener {
    void onMessage(Message message);

    /** A message came on the stream of one request, which tells what it belongs to. */
    default void onMessage(Message message, long carrier) {
      onMessage(message);
    }

    /**
     * The stream for unsolicited messages was down and is up again, so some may have been missed.
     */
    void onGap();

    /** The transport can carry nothing more. It leaves unsent what it has not begun. */
    void onLost(McpException cause);
  }

  /** Returns the transport that a server's configuration pins, or else the one to try first. */
  static TransportKind firstKindFor(ServerConfig target) {
    if (target.transport().isPresent() || target.url().isEmpty()) {
      return target.transport().orElse(TransportKind.STDIO);
    }
    String scheme = target.url().orElseThrow().getScheme().toLowerCase(Locale.ROOT);
    return scheme.startsWith("ws") ? TransportKind.WEBSOCKET : TransportKind.HTTP;
  }

  TransportKind kind();

  /** Opens the transport. The future fails with an {@link McpException}. */
  CompletableFuture<Void> open(Listener listener);

  /** Sends a message, unless it is withdrawn first. */
  void send(Outbound message);

  /** Releases whatever the transport holds for a request that has settled. */
  void release(Outbound request, boolean answered);

  /** Ends the transport, in bounded time. The future never fails. */
  CompletableFuture<Void> close();

  /** Tells the revision that a handshake agreed on. */
  default void agreed(ProtocolVersion version) {}

  /** Tells that the connection is READY. */
  default void ready() {}

  /**
   * Opens the stream for unsolicited messages, if that is a separate one. The future never fails.
   */
  default CompletableFuture<Void> openPushChannel() {
    return completedFuture(null);
  }

  /** Returns false if the server refused the stream for unsolicited messages. */
  default boolean hasPushChannel() {
    return true;
  }

  /** Returns whether {@link #release} alone tells the server that a request is cancelled. */
  default boolean cancelsByRelease() {
    return false;
  }

  /**
   * Returns when a byte last arrived, on the scheduler's clock; empty if the transport cannot be
   * half-open.
   */
  default OptionalLong lastHeard() {
    return OptionalLong.empty();
  }

  /** Asks for a sign of life below the protocol, if the transport has a way to. */
  default void nudge() {}

  /** Returns the server's process, if the transport started one. */
  default Optional<ProcessHandle> child() {
    return Optional.empty();
  }

  /** Adds what the transport knows, such as a child's stderr, to a failure. */
  default McpException explain(McpException failure) {
    return failure;
  }
}
