package dev.hawser.api;

import java.util.Arrays;
import java.util.Optional;

/** The ways to reach a server. */
public enum TransportKind {
  /** A child process, on its standard streams. */
  STDIO("stdio"),
  /** Streamable HTTP. */
  HTTP("http"),
  /** The legacy HTTP+SSE transport. */
  SSE("sse"),
  /** WebSocket, one message to a text message. */
  WEBSOCKET("ws");

  private final String id;

  TransportKind(String id) {
    this.id = id;
  }

  /** Finds a transport by its short name. */
  public static Optional<TransportKind> of(String id) {
    return Arrays.stream(values()).filter(kind -> kind.id.equals(id)).findFirst();
  }

  /** Returns {@code stdio}, {@code http}, {@code sse} or {@code ws}. */
  public String id() {
    return id;
  }

  @Override
  public String toString() {
    return id;
  }
}
