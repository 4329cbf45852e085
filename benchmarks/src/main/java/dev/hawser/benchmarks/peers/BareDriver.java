package dev.hawser.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.hawser.internal.protocol.Session;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The least code that makes the call, as the practical limit: it has no handshake, deadline, limit
 * or check of the protocol. It parses each reply with Jackson, and keeps only the id and the text.
 */
final class BareDriver implements Driver {
  private static final JsonFactory JSON = new JsonFactory();

  private record Reply(long id, String text) {}

  @Override
  public Session overStdio(List<String> command) {
    try {
      return new Child(
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Session overHttp(URI url) {
    Map<Integer, Lane> lanes = new HashMap<>();
    return new Session() {
      @Override
      public Call prepare(int tag, int size) {
        Lane lane = lanes.computeIfAbsent(tag, absent -> new Lane(url));
        String body = request(1, tag, size);
        byte[] post =
            ("POST "
                    + url.getPath()
                    + " HTTP/1.1\r\nContent-Length: "
                    + body.length()
                    + "\r\n\r\n"
                    + body)
                .getBytes(UTF_8);
        return () -> lane.exchange(post);
      }

      @Override
      public void close() {
        lanes.values().forEach(Lane::close);
      }
    };
  }

  private static String request(long id, int tag, int size) {
    return "{\"jsonrpc\":\"2.0\",\"id\":"
        + id
        + ",\"method\":\"tools/call\",\"params\":{\"name\":\""
        + TOOL
        + "\",\"arguments\":{\"tag\":"
        + tag
        + ",\"size\":"
        + size
        + "}}}\n";
  }

  private static Reply read(JsonParser parser) throws IOException {
    long id = 0;
    String text = "";
    do {
      JsonToken token = parser.nextToken();
      if (token == null) {
        throw new EOFException();
      }
      if (token == JsonToken.FIELD_NAME && parser.currentName().equals("id")) {
        id = parser.nextLongValue(0);
      } else if (token == JsonToken.FIELD_NAME && parser.currentName().equals("text")) {
        parser.nextToken();
        text = textOf(parser);
      }
    } while (!parser.getParsingContext().inRoot());
    return new Reply(id, text);
  }

  /** For a long text, joining the parser's segments is faster than its own copy. */
  private static String textOf(JsonParser parser) throws IOException {
    List<String> pieces = new ArrayList<>();
    parser.getText(
        new StringWriter(0) {
          @Override
          public void write(char[] segment, int offset, int length) {
            pieces.add(new String(segment, offset, length));
          }
        });
    return pieces.size() == 1 ? pieces.get(0) : String.join("", pieces);
  }

  /** One thread reads. What its callbacks write is flushed only before it reads again. */
  private static final class Child implements Session {
    private final Process process;
    private final Thread reader = new Thread(this::readReplies);
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, CompletableFuture<String>> waiting = new ConcurrentHashMap<>();

    Child(Process process) {
      this.process = process;
      reader.start();
    }

    @Override
    public Call prepare(int tag, int size) {
      return new Call() {
        @Override
        public String make() {
          return send(tag, size).join();
        }

        @Override
        public void start(BiConsumer<@Nullable String, @Nullable Throwable> done) {
          send(tag, size).whenComplete(done);
        }
      };
    }

    @Override
    public void close() {
      process.destroy();
    }

    private CompletableFuture<String> send(int tag, int size) {
      long id = ids.incrementAndGet();
      CompletableFuture<String> reply = new CompletableFuture<>();
      waiting.put(id, reply);
      try {
        process.getOutputStream().write(request(id, tag, size).getBytes(UTF_8));
        if (Thread.currentThread() != reader) {
          process.getOutputStream().flush();
        }
      } catch (IOException e) {
        reply.completeExceptionally(e);
      }
      return reply;
    }

    private void readReplies() {
      InputStream in =
          new FilterInputStream(process.getInputStream()) {
            private int last;

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
              process.getOutputStream().flush();
              last = super.read(into, offset, last < 1024 ? buffered() : length);
              return last;
            }

            /** Asking for no more than one read has brought saves two system calls. */
            private int buffered() throws IOException {
              mark(8192);
              long count = skip(8192);
              reset();
              return (int) Math.max(1, count);
            }

            @Override
            public int available() {
              return 0;
            }
          };
      try (JsonParser parser = JSON.createParser(new BufferedInputStream(in, 64 << 10))) {
        while (true) {
          Reply reply = read(parser);
          requireNonNull(waiting.remove(reply.id())).complete(reply.text());
        }
      } catch (IOException e) {
        waiting.values().forEach(call -> call.completeExceptionally(e));
      }
    }
  }

  /** A socket for one caller. It knows the end of a response by this server's last bytes. */
  private static final class Lane {
    private final Socket socket;
    private final byte[] ending;
    private byte[] buffer = new byte[4096];

    Lane(URI url) {
      ending = (url.getPath().equals("/sse") ? "\r\n0\r\n\r\n" : "}}").getBytes(UTF_8);
      try {
        socket = new Socket(url.getHost(), url.getPort());
        socket.setTcpNoDelay(true);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    String exchange(byte[] post) {
      try {
        socket.getOutputStream().write(post);
        int length = 0;
        while (!Arrays.equals(
            buffer, Math.max(0, length - ending.length), length, ending, 0, ending.length)) {
          buffer = length < buffer.length ? buffer : Arrays.copyOf(buffer, 2 * length);
          int more = socket.getInputStream().read(buffer, length, buffer.length - length);
          if (more < 0) {
            throw new EOFException();
          }
          length += more;
        }
        int start = 0;
        while (buffer[start] != '{') {
          start++;
        }
        try (JsonParser parser = JSON.createParser(buffer, start, length - start)) {
          return read(parser).text();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void close() {
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
