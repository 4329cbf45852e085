package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.hawser.api.internal.JsonValues;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * Writes the messages that a client sends. A request is spliced from parts that are already JSON.
 */
public final class MessageEncoder {
  private static final byte[] START = ascii("{\"jsonrpc\":\"2.0\",\"id\":");
  private static final byte[] METHOD = ascii(",\"method\":\"");
  private static final byte[] TOOLS_CALL = ascii("tools/call");
  private static final byte[] PARAMS = ascii("\",\"params\":{");
  private static final byte[] META = ascii("\"_meta\":{");
  private static final byte[] PROGRESS_TOKEN = ascii("\"progressToken\":");

  private MessageEncoder() {}

  /**
   * Writes a request.
   *
   * @param protocolMeta a JSON object with the era's part of {@code _meta}
   * @param progress whether to ask for progress, with the id as the token
   */
  public static byte[] request(
      long id, String method, Params params, byte[] protocolMeta, boolean progress) {
    byte[] number = ascii(Long.toString(id));
    byte[] name =
        method.equals("tools/call")
            ? TOOLS_CALL
            : JsonStringEncoder.getInstance().quoteAsUTF8(method);
    int metaParts = count(params.meta) + count(protocolMeta) + (progress ? 1 : 0);
    int metaSize =
        metaParts == 0
            ? 0
            : count(params.members)
                + META.length
                + inner(params.meta)
                + inner(protocolMeta)
                + (progress ? PROGRESS_TOKEN.length + number.length : 0)
                + metaParts;
    ByteBuffer out =
        ByteBuffer.allocate(
            START.length
                + number.length
                + METHOD.length
                + name.length
                + PARAMS.length
                + inner(params.members)
                + metaSize
                + 2);
    out.put(START).put(number).put(METHOD).put(name).put(PARAMS);
    splice(out, params.members);
    if (metaParts > 0) {
      separate(out).put(META);
      splice(out, params.meta);
      splice(out, protocolMeta);
      if (progress) {
        separate(out).put(PROGRESS_TOKEN).put(number);
      }
      out.put((byte) '}');
    }
    return out.put((byte) '}').put((byte) '}').array();
  }

  public static byte[] notification(String method, Map<String, ?> params) {
    return JsonWriter.write(
        JsonValues.object(
            "jsonrpc", "2.0", "method", method, "params", params.isEmpty() ? null : params));
  }

  public static byte[] result(Object id, Map<String, ?> result) {
    return JsonWriter.write(JsonValues.object("jsonrpc", "2.0", "id", id, "result", result));
  }

  public static byte[] error(Object id, int code, String message) {
    return JsonWriter.write(
        JsonValues.object(
            "jsonrpc",
            "2.0",
            "id",
            id,
            "error",
            JsonValues.object("code", code, "message", message)));
  }

  /** Adds the members of a JSON object to the object that is being written. */
  private static void splice(ByteBuffer out, byte[] object) {
    if (inner(object) > 0) {
      separate(out).put(object, 1, inner(object));
    }
  }

  private static ByteBuffer separate(ByteBuffer out) {
    return out.get(out.position() - 1) == '{' ? out : out.put((byte) ',');
  }

  private static int inner(byte[] object) {
    return object.length - 2;
  }

  private static int count(byte[] object) {
    return inner(object) > 0 ? 1 : 0;
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
