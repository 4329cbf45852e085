package dev.hawser.internal.transport.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.transport.Transport;
import dev.hawser.internal.transport.net.Authorization;
import dev.hawser.internal.transport.net.Link;
import dev.hawser.internal.transport.net.Refusal;
import dev.hawser.internal.wire.FrameBuffer;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.http.WebSocketFrame;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One JSON-RPC message to each text message. The subprotocol {@code mcp} is offered but not
 * required.
 */
public final class WebSocketTransport implements Transport {

  /** The largest frame that common servers take by default. */
  private static final int FRAGMENT_BYTES = 64 << 10;

  private final Link link;
  private final Set<Outbound> queue = new LinkedHashSet<>();
  private final Authorization authorization;
  private @Nullable WebSocketClient client;
  private @Nullable WebSocket socket;
  private @Nullable FrameBuffer fragments;
  private boolean over;

  public WebSocketTransport(Link link) {
    this.link = link;
    authorization = link.authorize("GET");
  }

  @Override
  public TransportKind kind() {
    return TransportKind.WEBSOCKET;
  }

  @Override
  public CompletableFuture<Void> open(Listener listener) {
    link.attach(listener);
    CompletableFuture<Void> opened = new CompletableFuture<>();
    link.run(() -> connect(opened, true));
    return opened;
  }

  @Override
  public void send(Outbound message) {
    link.run(
        () -> {
          if (!over) {
            queue.add(message);
            flush();
          }
        });
  }

  @Override
  public void release(Outbound request, boolean answered) {
    if (!answered) {
      link.run(() -> queue.remove(request));
    }
  }

  @Override
  public OptionalLong lastHeard() {
    return link.lastHeard();
  }

  @Override
  public void nudge() {
    link.run(
        () -> {
          if (socket != null && !over) {
            socket.writePing(Buffer.buffer());
          }
        });
  }

  @Override
  public CompletableFuture<Void> close() {
    return link.tearDown(
        () -> {
          over = true;
          return client == null ? Future.succeededFuture() : client.close();
        });
  }

  private void connect(CompletableFuture<Void> opened, boolean offerProtocol) {
    authorization.headers(
        link.endpoint(),
        headers -> {
          if (over) {
            return;
          }
          WebSocketConnectOptions options =
              link.access()
                  .address(link.endpoint(), new WebSocketConnectOptions())
                  .setAllowOriginHeader(false);
          headers.forEach(options::putHeader);
          if (offerProtocol) {
            options.setSubProtocols(List.of("mcp"));
          }
          client()
              .connect(options)
              .onComplete(
                  connected -> {
                    listen(connected);
                    opened.complete(null);
                  },
                  error -> upgradeFailed(error, opened, offerProtocol));
        },
        opened::completeExceptionally);
  }

  private WebSocketClient client() {
    if (client == null) {
      int largest = link.scope().limits().maxMessageBytes();
      WebSocketClientOptions options =
          new WebSocketClientOptions()
              .setConnectTimeout(link.connectTimeoutMillis())
              .setMaxFrameSize(largest)
              .setMaxMessageSize(largest)
              .setClosingTimeout(1);
      link.access().configure(options);
      client = link.vertx().createWebSocketClient(options);
    }
    return client;
  }

  private void upgradeFailed(
      Throwable error, CompletableFuture<Void> opened, boolean offeredProtocol) {
    if (error instanceof UpgradeRejectedException rejected) {
      byte[] body = rejected.getBody() == null ? new byte[0] : rejected.getBody().getBytes();
      Refusal refusal =
          new Refusal(
              link,
              rejected.getStatus(),
              rejected.getHeaders(),
              "the WebSocket upgrade of " + link.endpoint(),
              body);
      authorization.refused(
          link.endpoint(),
          refusal,
          () -> connect(opened, offeredProtocol),
          () -> opened.completeExceptionally(refusal.toFailure().build()));
    } else if (offeredProtocol && String.valueOf(error.getMessage()).contains("subprotocol")) {
      // Netty fails a handshake in which the server selects no subprotocol, which RFC 6455 allows.
      connect(opened, false);
    } else {
      opened.completeExceptionally(link.dialFailure(error));
    }
  }

  private void listen(WebSocket connected) {
    socket = connected;
    fragments = link.inbound().assembly().newBuffer();
    connected.frameHandler(this::read);
    connected.drainHandler(nothing -> flush());
    connected.exceptionHandler(error -> lose(broken(error)));
    connected.closeHandler(
        nothing -> {
          String reason =
              connected.closeReason() == null || connected.closeReason().isEmpty()
                  ? ""
                  : ": " + link.faults().excerpt(connected.closeReason());
          lose(
              link.lost(
                      "the WebSocket was closed with status "
                          + connected.closeStatusCode()
                          + reason)
                  .build());
        });
  }

  private McpException broken(Throwable error) {
    if (error instanceof CorruptedWebSocketFrameException corrupt) {
      return corrupt.closeStatus().code() == 1009
          ? link.faults()
              .limit("maxMessageBytes", link.scope().limits().maxMessageBytes(), "a message")
          : link.faults()
              .of(
                  ErrorCode.PROTOCOL_VIOLATION,
                  "a WebSocket frame is malformed: " + link.faults().describe(error))
              .build();
    }
    return link.lost("the WebSocket broke: " + link.faults().describe(error)).build();
  }

  private void read(WebSocketFrame frame) {
    link.heard();
    if (frame.isBinary()) {
      lose(
          link.faults()
              .of(
                  ErrorCode.PROTOCOL_VIOLATION,
                  "the server sent a binary WebSocket frame; MCP messages are text")
              .build());
    } else if (!over && (frame.isText() || frame.isContinuation())) {
      try {
        assemble(frame.binaryData().getBytes(), frame.isFinal());
      } catch (RuntimeException | OutOfMemoryError e) {
        lose(link.faults().unwrap(e));
      }
    }
  }

  private void assemble(byte[] piece, boolean last) {
    FrameBuffer earlier = requireNonNull(fragments);
    if (last && earlier.isEmpty()) {
      link.inbound().frame(piece, 0, piece.length);
      return;
    }
    earlier.append(piece, 0, piece.length);
    if (last) {
      earlier.drainTo(link.inbound());
    }
  }

  private void flush() {
    WebSocket open = requireNonNull(socket);
    while (!over && !queue.isEmpty() && !open.isClosed() && !open.writeQueueFull()) {
      Outbound message = queue.iterator().next();
      queue.remove(message);
      if (message.begin()) {
        write(open, message.bytes());
        message.accepted();
      }
    }
  }

  private static void write(WebSocket open, byte[] text) {
    int first = Math.min(FRAGMENT_BYTES, text.length);
    // The first fragment is given as a string, so it must not end inside a character.
    while (first < text.length && (text[first] & 0xC0) == 0x80) {
      first--;
    }
    open.writeFrame(
        WebSocketFrame.textFrame(new String(text, 0, first, UTF_8), first == text.length));
    for (int from = first; from < text.length; from += FRAGMENT_BYTES) {
      int length = Math.min(FRAGMENT_BYTES, text.length - from);
      open.writeFrame(
          WebSocketFrame.continuationFrame(
              Buffer.buffer(length).appendBytes(text, from, length), from + length == text.length));
    }
  }

  private void lose(McpException cause) {
    if (!over) {
      over = true;
      queue.clear();
      link.inbound().listener().onLost(cause);
    }
  }
}
