package dev.hawser.conformance.internal;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes JSON-RPC messages, and changed copies of them. */
public final class Messages {
  private Messages() {}

  static JsonObject envelope(@Nullable Object id, String method, @Nullable Map<String, ?> params) {
    return JsonValues.object("jsonrpc", "2.0", "id", id, "method", method, "params", params);
  }

  /** Answers a server's request as a client that has declared nothing. */
  static JsonObject answerTo(Frame request) {
    JsonObject reply = JsonValues.object("jsonrpc", "2.0", "id", request.json().get("id"));
    return request.method().equals("ping")
        ? with(reply, "result", Map.of())
        : with(reply, "error", Map.of("code", -32601, "message", "Method not found"));
  }

  /** Returns a copy of an object with one member changed, or for null removed. */
  public static JsonObject with(JsonObject object, String member, @Nullable Object value) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(object);
    copy.compute(member, (name, old) -> value);
    return JsonValues.freezeObject(copy);
  }

  /**
   * Returns a copy of a request with one member of its {@code _meta} changed, or for null removed.
   */
  public static JsonObject withMeta(JsonObject request, String key, @Nullable Object value) {
    JsonObject params = request.object("params");
    return with(request, "params", with(params, "_meta", with(params.object("_meta"), key, value)));
  }
}
