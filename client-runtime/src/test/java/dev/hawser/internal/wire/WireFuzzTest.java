package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.Limits;
import dev.hawser.api.McpException;
import dev.hawser.fixture.Fuzzer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The parsers that read a server's bytes. */
@Timeout(value = 1, unit = TimeUnit.DAYS)
public class WireFuzzTest {
  private static final int MAX_BYTES = 500;

  @Test
  void lineFramer() throws Exception {
    Fuzzer.fuzz(Lines.class, "{}\n{\"a\":1}\r\n\nlast");
  }

  @Test
  void eventFramer() throws Exception {
    Fuzzer.fuzz(
        Events.class,
        "\uFEFFid: 1\nretry: 5\nevent: message\ndata: {}\ndata\n\n: comment\r\ndata:x\r\r");
  }

  @Test
  void webSocketFramer() throws Exception {
    Fuzzer.fuzz(Frames.class, "\1\2{}\0\3abc\0\1d");
  }

  @Test
  void decoder() throws Exception {
    Fuzzer.fuzz(Messages.class, MutatedBytesTest.SEEDS.toArray(String[]::new));
  }

  /** Chunk sizes that vary with the input, so that an input alone reproduces a failure. */
  private static List<Integer> chunks(byte[] input) {
    return List.of(1 + input.length % 7, 1 + input.length % 61);
  }

  /** The lines are those of a plain split, up to the first that is too long. */
  public static final class Lines {
    public static void fuzzerTestOneInput(byte[] input) {
      List<String> expected = new ArrayList<>();
      List<String> split = List.of(new String(input, ISO_8859_1).split("\n", -1));
      for (String line : split) {
        if (line.length() > MAX_BYTES) {
          expected.add("LIMIT");
          break;
        } else if (!line.isEmpty()) {
          expected.add(new String(line.getBytes(ISO_8859_1), UTF_8));
        }
      }
      List<String> lines = Framing.lines(input, chunks(input), MAX_BYTES);
      lines.removeIf(String::isEmpty);
      assertThat(lines).isEqualTo(expected);
    }
  }

  /** The events do not depend on where the network cut the stream. */
  public static final class Events {
    public static void fuzzerTestOneInput(byte[] input) {
      assertThat(Framing.events(input, chunks(input), MAX_BYTES))
          .isEqualTo(Framing.events(input, List.of(input.length + 1), MAX_BYTES));
    }
  }

  /** The same holds for WebSocket's messages. */
  public static final class Frames {
    public static void fuzzerTestOneInput(byte[] input) {
      assertThat(Framing.frames(input, chunks(input), MAX_BYTES))
          .isEqualTo(Framing.frames(input, List.of(input.length + 1), MAX_BYTES));
    }
  }

  /** Only a limit is thrown, every message is usable, and a result survives being written again. */
  public static final class Messages {
    private static final MessageDecoder DECODER =
        new MessageDecoder(
            Limits.builder().maxJsonDepth(20).maxJsonValues(500).build(), Framing.FAULTS);

    public static void fuzzerTestOneInput(byte[] input) {
      List<Message> messages;
      try {
        messages = DECODER.decode(input, 0, Math.min(input.length, 1999));
      } catch (McpException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
        return;
      }
      assertThat(messages).isNotEmpty();
      for (Message message : messages) {
        MutatedBytesTest.isUsable(message);
        if (message instanceof Message.Result reply) {
          byte[] written = JsonWriter.write(reply.result());
          assertThat(JsonWriter.write(JsonReader.parse(written))).isEqualTo(written);
        }
      }
    }
  }
}
