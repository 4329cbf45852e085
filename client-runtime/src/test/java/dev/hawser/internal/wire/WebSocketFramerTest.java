package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hawser.api.McpException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CorruptedWebSocketFrameException;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Netty's codec is the judge. */
class WebSocketFramerTest {
  private static final int ROOMY = 1 << 20;
  private static final int[] LENGTHS = {0, 1, 2, 40, 125, 126, 127, 300, 65_535, 65_536, 70_000};

  @Property(tries = 400, seed = "1")
  void readsWhatNettyWritesHoweverItIsChunked(@ForAll long seed) {
    Random random = new Random(seed);
    List<String> sent = new ArrayList<>();
    byte[] stream = traffic(random, LENGTHS.length, sent);

    assertThat(
            Framing.frames(
                stream, List.of(1 + random.nextInt(12), 1 + random.nextInt(3000)), ROOMY))
        .isEqualTo(sent);
  }

  @Property(tries = 5000, seed = "2")
  void takesOfDamagedFramesWhatNettyTakes(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] stream = traffic(random, 7, new ArrayList<>());
    stream[random.nextInt(Math.min(stream.length, 50))] ^= (byte) (1 << random.nextInt(8));

    List<String> ours = Framing.frames(stream, List.of(1 + random.nextInt(20)), ROOMY);

    assertThat(ours).isEqualTo(Framing.frames(stream, List.of(stream.length), ROOMY));
    assertThat(ours.stream().filter(each -> each.startsWith("text ") || each.startsWith("ping ")))
        .containsExactlyElementsOf(readByNetty(stream));
  }

  @ParameterizedTest
  @CsvSource({
    "81 80 00 00 00 00, it is masked",
    "c1 00, an extension that was not agreed",
    "83 00, its opcode 3 is reserved",
    "8b 00, its opcode 11 is reserved",
    "82 00, a binary WebSocket frame",
    "80 00, it continues no message",
    "01 00 81 00, a message begins before the last has ended",
    "09 00, a control frame is fragmented",
    "89 7e, a control frame is over 125 bytes",
    "88 01 03, its close status is cut short",
    "81 7e 00 7d, not in its shortest form",
    "81 7f 00 00 00 00 00 00 ff ff, not in its shortest form",
    "81 7f 80 00 00 00 00 00 00 00, its length is negative",
    "81 7f 00 00 00 00 00 10 00 01, maxMessageBytes",
    "01 01 61 80 7f 00 00 00 00 00 10 00 00, maxMessageBytes",
    "01 01 61 80 7f 7f ff ff ff ff ff ff ff, maxMessageBytes"
  })
  void refusesABadFrameBeforeItsPayload(String hex, String complaint) {
    byte[] stream = HexFormat.ofDelimiter(" ").parseHex(hex);
    WebSocketFramer framer =
        new WebSocketFramer(Framing.assembly(ROOMY), Framing.FAULTS, null, null);

    assertThatThrownBy(() -> framer.feed(stream, 0, stream.length))
        .isInstanceOf(McpException.class)
        .hasMessageContaining(complaint);
  }

  @ParameterizedTest
  @CsvSource({"88 00 81 01 61, 'close 1005 '", "88 04 0f a0 c3 a9 ff, close 4000 é"})
  void readsNothingAfterAClose(String hex, String heard) {
    assertThat(Framing.frames(HexFormat.ofDelimiter(" ").parseHex(hex), List.of(1), ROOMY))
        .containsExactly(heard);
  }

  /** Messages in fragments, with pings and pongs between them. */
  private static byte[] traffic(Random random, int lengths, List<String> sent) {
    EmbeddedChannel server = new EmbeddedChannel(new WebSocket13FrameEncoder(false));
    for (int message = random.nextInt(4); message >= 0; message--) {
      StringBuilder whole = new StringBuilder("text ");
      for (int fragment = 0, last = random.nextInt(3); fragment <= last; fragment++) {
        if (random.nextInt(3) == 0) {
          String ping = letters(random, LENGTHS[random.nextInt(5)]);
          server.writeOutbound(
              new PongWebSocketFrame(bytes(ping)), new PingWebSocketFrame(bytes(ping)));
          sent.add("ping " + ping);
        }
        String piece = letters(random, LENGTHS[random.nextInt(lengths)]);
        whole.append(piece);
        server.writeOutbound(
            fragment == 0
                ? new TextWebSocketFrame(fragment == last, 0, bytes(piece))
                : new ContinuationWebSocketFrame(fragment == last, 0, bytes(piece)));
      }
      sent.add(whole.toString());
    }
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    server
        .outboundMessages()
        .forEach(piece -> stream.writeBytes(ByteBufUtil.getBytes((ByteBuf) piece)));
    server.finishAndReleaseAll();
    return stream.toByteArray();
  }

  /** Returns the messages and pings before the first frame that ends an MCP connection. */
  private static List<String> readByNetty(byte[] stream) {
    EmbeddedChannel client = new EmbeddedChannel(new WebSocket13FrameDecoder(false, false, ROOMY));
    List<String> out = new ArrayList<>();
    catchThrowableOfType(
        CorruptedWebSocketFrameException.class,
        () -> client.writeInbound(Unpooled.copiedBuffer(stream)));
    StringBuilder whole = new StringBuilder();
    for (Object read : client.inboundMessages()) {
      WebSocketFrame frame = (WebSocketFrame) read;
      String payload = frame.content().toString(ISO_8859_1);
      if (frame instanceof BinaryWebSocketFrame || frame instanceof CloseWebSocketFrame) {
        break;
      } else if (frame instanceof PingWebSocketFrame) {
        out.add("ping " + payload);
      } else if (!(frame instanceof PongWebSocketFrame)) {
        whole.append(payload);
        if (frame.isFinalFragment()) {
          out.add("text " + whole);
          whole.setLength(0);
        }
      }
    }
    client.finishAndReleaseAll();
    return out;
  }

  private static String letters(Random random, int length) {
    return random
        .ints(length, 'a', 'z')
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }

  private static ByteBuf bytes(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1));
  }
}
