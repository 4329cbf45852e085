package dev.hawser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.internal.wire.Beans;
import dev.hawser.internal.wire.JsonReader;
import dev.hawser.internal.wire.JsonWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads, writes and converts JSON values as they cross the API: unmodifiable, ordered maps, lists,
 * strings, numbers, booleans and null. Safe for any thread.
 *
 * <p>Records and beans are bound by Jackson 2. On the module path, such a type must be public in an
 * exported package, or its package must be opened to {@code com.fasterxml.jackson.databind}.
 */
public final class Json {
  private Json() {}

  /**
   * Reads one JSON value. Integers become {@code Integer}, {@code Long} or {@code BigInteger}, and
   * all other numbers {@code BigDecimal}, so no digit is lost.
   *
   * @throws IllegalArgumentException if the text is not JSON, saying where
   */
  public static @Nullable Object parse(String json) {
    return JsonReader.parse(json.getBytes(UTF_8));
  }

  /**
   * Reads one JSON object.
   *
   * @throws IllegalArgumentException if the text is not a JSON object
   */
  public static Map<String, @Nullable Object> parseObject(String json) {
    if (parse(json) instanceof JsonObject object) {
      return object;
    }
    throw new IllegalArgumentException("Expected a JSON object");
  }

  /**
   * Writes a JSON value, a model type, a record or a bean, on one line.
   *
   * @throws IllegalArgumentException if JSON cannot express it
   */
  public static String write(@Nullable Object value) {
    return new String(JsonWriter.write(value), UTF_8);
  }

  /**
   * Binds a JSON value, such as a tool's structured content, to a record or a bean. Members that
   * the type lacks are ignored.
   *
   * @throws IllegalArgumentException if the value does not fit
   */
  public static <T> T convert(Object value, Class<T> type) {
    return Beans.fromJson(value, type);
  }
}
