package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.Limits;
import dev.hawser.api.McpException;
import dev.hawser.api.ServerConfig;
import dev.hawser.internal.base.Faults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs the framers over bytes that are cut into chunks. */
final class Framing {
  static final Faults FAULTS = new Faults(ServerConfig.stdio("test", "unused").build());

  private Framing() {}

  /** Returns the lines, then the word LIMIT if one was too long. */
  static List<String> lines(byte[] stream, List<Integer> chunkSizes, int maxBytes) {
    List<String> out = new ArrayList<>();
    LineFramer framer =
        new LineFramer(
            assembly(maxBytes),
            (bytes, offset, length) -> out.add(new String(bytes, offset, length, UTF_8)));
    if (feed(stream, chunkSizes, framer::feed, out)) {
      framer.finish();
    }
    return out;
  }

  /**
   * Returns each event as type=data, then the word LIMIT if one was too long, then the last id and
   * retry.
   */
  static List<String> events(byte[] stream, List<Integer> chunkSizes, int maxBytes) {
    List<String> out = new ArrayList<>();
    SseFramer framer =
        new SseFramer(
            assembly(maxBytes),
            (type, bytes, offset, length) ->
                out.add(type + "=" + new String(bytes, offset, length, UTF_8)));
    feed(stream, chunkSizes, framer::feed, out);
    out.add("id " + framer.lastEventId() + ", retry " + framer.retry());
    return out;
  }

  /** Returns each message, ping and close, then the word LIMIT or MALFORMED if it ended so. */
  static List<String> frames(byte[] stream, List<Integer> chunkSizes, int maxBytes) {
    List<String> out = new ArrayList<>();
    WebSocketFramer framer =
        new WebSocketFramer(
            assembly(maxBytes),
            FAULTS,
            (bytes, offset, length) ->
                out.add("text " + new String(bytes, offset, length, ISO_8859_1)),
            new WebSocketFramer.Control() {
              @Override
              public void ping(byte[] payload) {
                out.add("ping " + new String(payload, ISO_8859_1));
              }

              @Override
              public void close(int status, String reason) {
                out.add("close " + status + " " + reason);
              }
            });
    feed(
        stream,
        chunkSizes,
        (chunk, offset, length) -> {
          try {
            if (!out.contains("MALFORMED")) {
              framer.feed(chunk, offset, length);
            }
          } catch (McpException e) {
            if (e.code() != ErrorCode.PROTOCOL_VIOLATION) {
              throw e;
            }
            out.add("MALFORMED");
          }
        },
        out);
    return out;
  }

  static Assembly assembly(int maxBytes) {
    return new Assembly(Limits.builder().maxMessageBytes(maxBytes).build(), FAULTS);
  }

  private static boolean feed(
      byte[] stream, List<Integer> chunkSizes, FrameSink framer, List<String> out) {
    try {
      for (int at = 0, turn = 0; at < stream.length; turn++) {
        int length = Math.min(chunkSizes.get(turn % chunkSizes.size()), stream.length - at);
        // Each chunk lies in its own array between line feeds, which a framer must not look at.
        byte[] padded = new byte[length + 12];
        Arrays.fill(padded, (byte) '\n');
        System.arraycopy(stream, at, padded, 3, length);
        framer.frame(padded, 3, length);
        at += length;
      }
      return true;
    } catch (McpException e) {
      assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
      out.add("LIMIT");
      return false;
    }
  }
}
