package dev.hawser.benchmarks.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Streamable HTTP on loopback, on one thread. A POST to {@code /json} is answered with JSON, and
 * one to {@code /sse} with an event stream. A GET of either opens a stream that stays silent, and
 * {@code /streams} counts those.
 */
final class HttpFront {
  private static final String OK = "HTTP/1.1 200 OK\r\nMcp-Session-Id: cheap\r\n";
  private static final String EVENTS =
      OK + "Content-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
  private static final String EVENT_START = "event: message\ndata: ";
  private static final String LENGTH = "content-length:";
  private static final byte[] LAST_EVENT_END = Responder.bytes("\n\n\r\n0\r\n\r\n");
  private static final int BUFFER_BYTES = 256 << 10;

  private final Responder responder;
  private final Selector selector = Selector.open();
  private final ServerSocketChannel acceptor = ServerSocketChannel.open();
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
  private final Set<Peer> streams = new HashSet<>();

  HttpFront(Responder responder) throws IOException {
    this.responder = responder;
    acceptor.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
    acceptor.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  int port() {
    return acceptor.socket().getLocalPort();
  }

  void run() {
    try {
      while (selector.isOpen()) {
        selector.select(
            key -> {
              if (key.attachment() instanceof Peer peer) {
                peer.serve(key);
              } else {
                accept();
              }
            });
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    try {
      SocketChannel socket = acceptor.accept();
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, new Peer(socket));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Peer {
    private final SocketChannel socket;
    private final Deque<ByteBuffer> unsent = new ArrayDeque<>();
    private String received = "";

    Peer(SocketChannel socket) {
      this.socket = socket;
    }

    void serve(SelectionKey key) {
      try {
        if (key.isReadable()) {
          read();
        }
        write();
        key.interestOps(unsent.isEmpty() ? SelectionKey.OP_READ : SelectionKey.OP_WRITE);
      } catch (IOException gone) {
        streams.remove(this);
        try {
          socket.close();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }

    private void read() throws IOException {
      if (socket.read(buffer.clear()) < 0) {
        throw new EOFException();
      }
      byte[] bytes = new byte[buffer.flip().remaining()];
      buffer.get(bytes);
      received = received.concat(new String(bytes, ISO_8859_1));
      int headEnd = received.indexOf("\r\n\r\n");
      if (headEnd >= 0 && received.length() >= headEnd + 4 + bodyLength(headEnd)) {
        respond(received.substring(headEnd + 4));
        received = "";
      }
    }

    private int bodyLength(int headEnd) {
      for (int line = 0; line < headEnd; line = received.indexOf('\n', line) + 1) {
        if (received.regionMatches(true, line, LENGTH, 0, LENGTH.length())) {
          return Integer.parseInt(
              received.substring(line + LENGTH.length(), received.indexOf('\r', line)).strip());
        }
      }
      return 0;
    }

    private void respond(String body) {
      if (received.startsWith("POST")) {
        reply(responder.answer(body));
      } else if (received.startsWith("GET /streams")) {
        String count = Integer.toString(streams.size());
        send(OK + "Content-Length: " + count.length() + "\r\n\r\n" + count);
      } else if (received.startsWith("GET")) {
        streams.add(this);
        send(EVENTS);
      } else {
        send(OK + "Content-Length: 0\r\n\r\n");
      }
    }

    private void reply(Responder.@Nullable Reply reply) {
      if (reply == null) {
        send("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n");
      } else if (received.startsWith("POST /sse")) {
        send(
            EVENTS
                + Integer.toHexString(EVENT_START.length() + reply.length() + 2)
                + "\r\n"
                + EVENT_START,
            reply.head(),
            reply.tail(),
            LAST_EVENT_END);
      } else {
        send(
            OK + "Content-Type: application/json\r\nContent-Length: " + reply.length() + "\r\n\r\n",
            reply.head(),
            reply.tail());
      }
    }

    private void send(String head, byte[]... body) {
      unsent.add(ByteBuffer.wrap(Responder.bytes(head)));
      for (byte[] part : body) {
        unsent.add(ByteBuffer.wrap(part));
      }
    }

    /** Writes until the socket is full. A small response leaves in one write. */
    private void write() throws IOException {
      while (!unsent.isEmpty()) {
        buffer.clear();
        for (ByteBuffer part : unsent) {
          buffer.put(part.slice(part.position(), Math.min(part.remaining(), buffer.remaining())));
        }
        forget(socket.write(buffer.flip()));
        if (buffer.hasRemaining()) {
          return;
        }
      }
    }

    private void forget(int written) {
      for (int left = written; left > 0; ) {
        ByteBuffer part = unsent.element();
        int taken = Math.min(left, part.remaining());
        left -= taken;
        if (!part.position(part.position() + taken).hasRemaining()) {
          unsent.remove();
        }
      }
    }
  }
}
