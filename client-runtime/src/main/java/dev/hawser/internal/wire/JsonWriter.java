package dev.hawser.internal.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import dev.hawser.api.model.JsonView;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes Java values as UTF-8 JSON on one line. Only records and beans cause an object mapper to be
 * loaded.
 */
public final class JsonWriter {
  private static final JsonFactory GENERATORS = new JsonFactory();

  private JsonWriter() {}

  /**
   * Writes a value.
   *
   * @throws IllegalArgumentException if JSON cannot express it
   */
  public static byte[] write(@Nullable Object value) {
    BufferRecycler buffers = JsonRecyclerPools.defaultPool().acquireAndLinkPooled();
    try (ByteArrayBuilder bytes = new ByteArrayBuilder(buffers)) {
      try (JsonGenerator json = GENERATORS.createGenerator(bytes)) {
        write(json, value);
      }
      return bytes.getClearAndRelease();
    } catch (IOException e) {
      String why =
          e instanceof JsonProcessingException invalid
              ? invalid.getOriginalMessage()
              : e.getMessage();
      throw new IllegalArgumentException("Cannot be written as JSON: " + why, e);
    } finally {
      buffers.releaseToPool();
    }
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Map<?, ?> object) {
      json.writeStartObject();
      for (Map.Entry<?, ?> member : object.entrySet()) {
        json.writeFieldName(String.valueOf(member.getKey()));
        write(json, member.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof Collection<?> array) {
      json.writeStartArray();
      for (Object element : array) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof Number number) {
      writeNumber(json, number);
    } else if (value instanceof JsonView view) {
      write(json, view.asMap());
    } else {
      write(json, Beans.toJson(value));
    }
  }

  private static void writeNumber(JsonGenerator json, Number number) throws IOException {
    if (number instanceof Integer || number instanceof Long) {
      json.writeNumber(number.longValue());
      return;
    }
    try {
      json.writeNumber(new BigDecimal(number.toString()));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("Cannot be written as JSON: the number " + number, e);
    }
  }
}
