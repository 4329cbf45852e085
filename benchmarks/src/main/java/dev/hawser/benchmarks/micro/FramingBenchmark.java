package dev.hawser.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hawser.api.Limits;
import dev.hawser.api.ServerConfig;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.wire.Assembly;
import dev.hawser.internal.wire.FrameSink;
import dev.hawser.internal.wire.LineFramer;
import dev.hawser.internal.wire.Message;
import dev.hawser.internal.wire.MessageDecoder;
import dev.hawser.internal.wire.SseFramer;
import dev.hawser.internal.wire.WebSocketFramer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * One operation reads a stream of equal messages, about 1 MiB in all, which arrives in chunks. Each
 * returns the messages that it found, and throws if that is not all.
 */
@State(Scope.Thread)
public class FramingBenchmark {
  private static final int FRAGMENT_BYTES = 64 << 10;

  @Param public Payload payload = Payload.SMALL;

  @Param({"true", "false"})
  public boolean ascii;

  @Param({"512", "16384"})
  public int chunkBytes;

  private final Faults faults = new Faults(ServerConfig.stdio("benchmark", "none").build());
  private final Assembly assembly = new Assembly(Limits.defaults(), faults);
  private final MessageDecoder decoder = new MessageDecoder(Limits.defaults(), faults);
  private final ObjectMapper mapper = new ObjectMapper();
  private byte[] lines = {};
  private byte[] events = {};
  private byte[] frames = {};
  private int messages;
  private int found;

  static int messagesInStream(int messageBytes) {
    return Math.max(1, (1 << 20) / messageBytes);
  }

  @Setup
  public void writeStreams() {
    byte[] message = payload.message(ascii);
    String text = new String(message, UTF_8);
    messages = messagesInStream(message.length);
    lines = (text + "\n").repeat(messages).getBytes(UTF_8);
    events = ("event: message\ndata: " + text + "\n\n").repeat(messages).getBytes(UTF_8);
    frames = webSocketFrames(message);
  }

  @Benchmark
  public int lines(Blackhole hole) throws IOException {
    LineFramer framer = new LineFramer(assembly, (bytes, offset, length) -> take(hole, bytes));
    return pump(lines, framer::feed);
  }

  @Benchmark
  public int sse(Blackhole hole) throws IOException {
    SseFramer framer = new SseFramer(assembly, (type, bytes, offset, length) -> take(hole, bytes));
    return pump(events, framer::feed);
  }

  @Benchmark
  public int webSocket(Blackhole hole) throws IOException {
    WebSocketFramer.Control none =
        new WebSocketFramer.Control() {
          @Override
          public void ping(byte[] payload) {}

          @Override
          public void close(int status, String reason) {}
        };
    WebSocketFramer framer =
        new WebSocketFramer(assembly, faults, (bytes, offset, length) -> take(hole, bytes), none);
    return pump(frames, framer::feed);
  }

  @Benchmark
  public int linesAndDecode(Blackhole hole) throws IOException {
    LineFramer framer =
        new LineFramer(
            assembly,
            (bytes, offset, length) ->
                take(hole, (Message.Result) decoder.decode(bytes, offset, length).get(0)));
    return pump(lines, framer::feed);
  }

  @Benchmark
  public int readLine(Blackhole hole) throws IOException {
    BufferedReader reader = new BufferedReader(new InputStreamReader(chunked(lines), UTF_8));
    for (String line = reader.readLine(); line != null; line = reader.readLine()) {
      take(hole, line);
    }
    return counted();
  }

  @Benchmark
  public int readLineAndTree(Blackhole hole) throws IOException {
    BufferedReader reader = new BufferedReader(new InputStreamReader(chunked(lines), UTF_8));
    for (String line = reader.readLine(); line != null; line = reader.readLine()) {
      take(hole, mapper.readTree(line));
    }
    return counted();
  }

  private void take(Blackhole hole, Object message) {
    hole.consume(message);
    found++;
  }

  private int pump(byte[] stream, FrameSink framer) throws IOException {
    InputStream in = chunked(stream);
    byte[] chunk = new byte[chunkBytes];
    for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
      framer.frame(chunk, 0, length);
    }
    return counted();
  }

  private int counted() {
    if (found != messages) {
      throw new IllegalStateException("Found " + found + " messages of " + messages);
    }
    found = 0;
    return messages;
  }

  /** Like a pipe whose writer is slower than its reader, it has one chunk at a time. */
  private InputStream chunked(byte[] stream) {
    return new ByteArrayInputStream(stream) {
      @Override
      public synchronized int read(byte[] into, int offset, int length) {
        return super.read(into, offset, Math.min(length, chunkBytes));
      }

      @Override
      public synchronized int available() {
        return 0;
      }
    };
  }

  private byte[] webSocketFrames(byte[] message) {
    EmbeddedChannel server = new EmbeddedChannel(new WebSocket13FrameEncoder(false));
    for (int count = 0; count < messages; count++) {
      for (int from = 0; from < message.length; from += FRAGMENT_BYTES) {
        boolean last = message.length - from <= FRAGMENT_BYTES;
        ByteBuf piece =
            Unpooled.wrappedBuffer(message, from, Math.min(FRAGMENT_BYTES, message.length - from));
        server.writeOutbound(
            from == 0
                ? new TextWebSocketFrame(last, 0, piece)
                : new ContinuationWebSocketFrame(last, 0, piece));
      }
    }
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    server
        .outboundMessages()
        .forEach(piece -> stream.writeBytes(ByteBufUtil.getBytes((ByteBuf) piece)));
    server.finishAndReleaseAll();
    return stream.toByteArray();
  }
}
