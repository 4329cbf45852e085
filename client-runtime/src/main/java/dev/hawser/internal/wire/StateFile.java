package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.internal.PrivateFiles;
import dev.hawser.internal.base.Digest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A private JSON file with a format number, which several processes change. One that cannot be read
 * is refused as {@code STORE}, and left as it is.
 */
public record StateFile(Path path, int format) {
  private static final int MAX_BYTES = 64 << 20;

  /**
   * Returns a digest of a JSON value that the order of its members does not change. It is part of
   * stored formats.
   */
  public static String digest(@Nullable Object value) {
    return Digest.of(List.of(new String(JsonWriter.write(sorted(value)), UTF_8)));
  }

  /** Returns the content; the empty object if there is no file. */
  public JsonObject read() {
    try {
      byte[] bytes = PrivateFiles.read(path, MAX_BYTES).orElse(new byte[0]);
      if (bytes.length == 0) {
        return JsonObject.EMPTY;
      }
      if (!(JsonReader.parse(bytes) instanceof JsonObject content)
          || !(content.get("format") instanceof Integer stored)
          || stored < 1) {
        throw corrupt();
      }
      if (stored > format) {
        throw failure("has format " + stored + ", and this release reads up to format " + format);
      }
      return content;
    } catch (IllegalArgumentException notJson) {
      throw corrupt();
    } catch (IOException e) {
      throw failure("cannot be read: " + e);
    }
  }

  /** Replaces members, under a lock, and returns the new content. */
  @SuppressWarnings("try") // The lock is only held.
  public JsonObject change(Function<JsonObject, Map<String, ?>> members) {
    try (Closeable lock = PrivateFiles.lock(path, "all")) {
      JsonObject before = read();
      Map<String, @Nullable Object> after = new LinkedHashMap<>(before);
      after.put("format", format);
      after.putAll(members.apply(before));
      PrivateFiles.replace(path, JsonWriter.write(after), false);
      return JsonValues.freezeObject(after);
    } catch (IOException e) {
      throw failure("cannot be written: " + e);
    }
  }

  public McpException corrupt() {
    return failure("is corrupt, or is another program's file");
  }

  private McpException failure(String what) {
    return McpException.builder(ErrorCode.STORE, path + " " + what).build();
  }

  private static @Nullable Object sorted(@Nullable Object value) {
    if (value instanceof Map<?, ?> object) {
      Map<String, @Nullable Object> members = new TreeMap<>();
      object.forEach((name, member) -> members.put(String.valueOf(name), sorted(member)));
      return members;
    }
    return value instanceof List<?> array ? array.stream().map(StateFile::sorted).toList() : value;
  }
}
