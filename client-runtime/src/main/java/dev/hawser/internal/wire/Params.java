package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.hawser.api.internal.JsonObject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request's parameters, encoded once when the call is made. A resend therefore says the same,
 * whatever the caller has done to its objects since. Immutable.
 */
public final class Params {
  private static final byte[] EMPTY_OBJECT = {'{', '}'};

  public static final Params NONE = new Params(EMPTY_OBJECT, EMPTY_OBJECT, null);

  public static final String LOG_LEVEL = "io.modelcontextprotocol/logLevel";

  /** Keys of {@code _meta} that the client itself sets. */
  private static final Set<String> RESERVED =
      Set.of(
          "progressToken",
          "io.modelcontextprotocol/protocolVersion",
          "io.modelcontextprotocol/clientInfo",
          "io.modelcontextprotocol/clientCapabilities");

  /** A JSON object, without {@code _meta}. */
  final byte[] members;

  /** A JSON object with the caller's part of {@code _meta}. */
  final byte[] meta;

  private final @Nullable String subject;

  private Params(byte[] members, byte[] meta, @Nullable String subject) {
    this.members = members;
    this.meta = meta;
    this.subject = subject;
  }

  public static Params of(Map<String, ?> params) {
    return of(params, Map.of());
  }

  /** Encodes parameters, and merges their own {@code _meta} with more. */
  public static Params of(Map<String, ?> params, Map<String, ?> moreMeta) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>(params);
    Map<Object, @Nullable Object> meta = new LinkedHashMap<>();
    if (members.remove("_meta") instanceof Map<?, ?> own) {
      meta.putAll(own);
    }
    meta.putAll(moreMeta);
    Object subject =
        members.getOrDefault("name", members.getOrDefault("uri", members.get("taskId")));
    return new Params(
        JsonWriter.write(members), encodeMeta(meta), subject instanceof String text ? text : null);
  }

  /**
   * Encodes the parameters of {@code tools/call}.
   *
   * @throws IllegalArgumentException if the arguments are not a JSON object
   */
  public static Params ofToolCall(String tool, Object arguments, Map<String, ?> meta) {
    Object object =
        arguments instanceof Map<?, ?> ? arguments : JsonReader.parse(JsonWriter.write(arguments));
    if (!(object instanceof Map<?, ?>)) {
      throw new IllegalArgumentException(
          "A tool's arguments must be a map, a record or a bean, not a "
              + arguments.getClass().getSimpleName());
    }
    return new Params(
        JsonWriter.write(
            new JsonObject.Builder().put("name", tool).put("arguments", object).build()),
        encodeMeta(meta),
        tool);
  }

  private static byte[] encodeMeta(Map<?, ?> meta) {
    if (meta.isEmpty()) {
      return EMPTY_OBJECT;
    }
    JsonObject.Builder allowed = new JsonObject.Builder();
    meta.forEach(
        (key, value) -> {
          String name = String.valueOf(key);
          if (!RESERVED.contains(name)) {
            allowed.put(name, value);
          }
        });
    return JsonWriter.write(allowed.build());
  }

  /** Returns a copy with more members. */
  public Params with(Map<String, ?> more) {
    Map<String, @Nullable Object> all = new LinkedHashMap<>(decode());
    all.putAll(more);
    return new Params(JsonWriter.write(all), meta, subject);
  }

  /** Returns a copy with more in its {@code _meta}, which may or may not replace what is there. */
  public Params withMeta(Map<String, ?> more, boolean replace) {
    if (meta.length == EMPTY_OBJECT.length) {
      return new Params(members, encodeMeta(more), subject);
    }
    Map<String, @Nullable Object> all =
        new LinkedHashMap<>((JsonObject) requireNonNull(JsonReader.parse(meta)));
    more.forEach(replace ? all::put : all::putIfAbsent);
    return new Params(members, encodeMeta(all), subject);
  }

  /** Returns the {@code name}, the {@code uri} or the {@code taskId}. */
  public @Nullable String subject() {
    return subject;
  }

  /** Returns whether the caller chose a log level for this request. */
  public boolean hasLogLevel() {
    return meta.length > EMPTY_OBJECT.length
        && new String(meta, ISO_8859_1).contains(LOG_LEVEL)
        && JsonReader.parse(meta) instanceof JsonObject own
        && own.containsKey(LOG_LEVEL);
  }

  /** Parses the members again, for the rare request that needs their values. */
  public JsonObject decode() {
    return (JsonObject) requireNonNull(JsonReader.parse(members));
  }
}
