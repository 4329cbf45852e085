package dev.hawser.internal.transport.websocket;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.McpException;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.transport.Transport;
import dev.hawser.internal.transport.http.HttpExchange;
import dev.hawser.internal.transport.http.HttpPool;
import dev.hawser.internal.transport.http.Link;
import dev.hawser.internal.wire.MessageBudget;
import dev.hawser.internal.wire.WebSocketFramer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetSocket;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One JSON-RPC message to each text message. The subprotocol {@code mcp} is offered but not
 * required.
 */
public final class WebSocketTransport implements Transport, Transport.Heartbeat {
  /** The largest frame that common servers take by default. */
  private static final int FRAGMENT_BYTES = 64 << 10;

  private final Link link;
  private final HttpPool pool;
  private final FrameEncoder encoder = new FrameEncoder();
  private final Set<Outbound> queue = new LinkedHashSet<>();
  private @Nullable HttpExchange upgrade;
  private @Nullable NetSocket socket;

  private MessageBudget.@Nullable Account account;

  private boolean over;

  public WebSocketTransport(Link link) {
    this.link = link;
    pool = HttpPool.forUpgrades(link);
  }

  @Override
  public TransportKind kind() {
    return TransportKind.WEBSOCKET;
  }

  @Override
  public CompletableFuture<Void> open(Listener listener) {
    link.attach(listener);
    CompletableFuture<Void> opened = new CompletableFuture<>();
    link.run(
        () ->
            upgrade =
                new Upgrade(
                        link,
                        connected -> {
                          listen(connected);
                          opened.complete(null);
                        },
                        opened::completeExceptionally)
                    .start(pool));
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
  public long lastHeard() {
    return link.lastHeard();
  }

  @Override
  public void ping() {
    link.run(() -> writeIfRoom(new PingWebSocketFrame(Unpooled.EMPTY_BUFFER)));
  }

  @Override
  public CompletableFuture<Void> close() {
    return link.tearDown(
        () -> {
          writeIfRoom(new CloseWebSocketFrame(WebSocketCloseStatus.NORMAL_CLOSURE));
          over = true;
          socket = null;
          encoder.close();
          if (account != null) {
            account.close();
          }
          if (upgrade != null) {
            upgrade.abort();
          }
          return pool.close();
        });
  }

  private void listen(NetSocket connected) {
    socket = connected;
    WebSocketFramer frames =
        new WebSocketFramer(
            link.inbound().assembly(), link.faults(), link.inbound(), new ControlFrames());
    account = link.inbound().openAccount(overdue -> link.run(() -> lose(overdue)));
    connected.handler(chunk -> read(frames, chunk));
    connected.drainHandler(nothing -> flush());
    connected.exceptionHandler(
        error -> lose(link.lost("the WebSocket broke: " + link.faults().describe(error)).build()));
    connected.endHandler(
        nothing -> lose(link.lost("the WebSocket ended without a close frame").build()));
  }

  private void read(WebSocketFramer frames, Buffer chunk) {
    link.heard();
    try {
      if (!over) {
        byte[] bytes = chunk.getBytes();
        link.deliver(() -> frames.feed(bytes, 0, bytes.length));
        CompletableFuture<Void> room = requireNonNull(account).hold(frames.unfinishedBytes());
        if (room != null) {
          link.pauseUntil(room, requireNonNull(socket), link::heard);
        }
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      lose(link.faults().unwrap(e));
    }
  }

  private void flush() {
    link.checkEventLoop();
    while (!over && !queue.isEmpty() && !requireNonNull(socket).writeQueueFull()) {
      Outbound message = queue.iterator().next();
      queue.remove(message);
      if (message.begin()) {
        try {
          write(message.bytes());
          message.accepted();
        } catch (RuntimeException | Error e) {
          message.failed(link.faults().unwrap(e));
        }
      }
    }
  }

  private void write(byte[] text) {
    // Encoded whole first, so that a write which drains the queue cannot start another message
    // between its fragments.
    Buffer frames = Buffer.buffer(text.length + 16);
    for (int from = 0; from < text.length; from += FRAGMENT_BYTES) {
      ByteBuf piece =
          Unpooled.wrappedBuffer(text, from, Math.min(FRAGMENT_BYTES, text.length - from));
      boolean last = text.length - from <= FRAGMENT_BYTES;
      frames.appendBuffer(
          encoder.encode(
              from == 0
                  ? new TextWebSocketFrame(last, 0, piece)
                  : new ContinuationWebSocketFrame(last, 0, piece)));
    }
    requireNonNull(socket).write(frames);
  }

  /**
   * Writes a control frame, unless the server is not reading: a flood of pings must not fill our
   * memory with pongs.
   */
  private void writeIfRoom(WebSocketFrame frame) {
    if (socket != null && !socket.writeQueueFull()) {
      socket.write(encoder.encode(frame));
    } else {
      frame.release();
    }
  }

  private void lose(McpException cause) {
    if (!over) {
      over = true;
      queue.clear();
      link.inbound().listener().onLost(cause);
    }
  }

  private final class ControlFrames implements WebSocketFramer.Control {
    @Override
    public void ping(byte[] payload) {
      writeIfRoom(new PongWebSocketFrame(Unpooled.wrappedBuffer(payload)));
    }

    @Override
    public void close(int status, String reason) {
      lose(
          link.lost(
                  ("the WebSocket was closed with status "
                          + status
                          + " "
                          + link.faults().excerpt(reason))
                      .strip())
              .build());
    }
  }
}
