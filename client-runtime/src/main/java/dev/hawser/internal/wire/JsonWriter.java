package dev.hawser.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.core.util.Separators;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.JsonView;
import java.io.ByteArrayOutputStream;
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

  /** Writes a JSON value for a reader, with a line for each member and element. */
  public static String indented(@Nullable Object value) {
    DefaultIndenter lines = new DefaultIndenter("  ", "\n");
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = GENERATORS.createGenerator(bytes)) {
      write(
          json.setPrettyPrinter(
              new DefaultPrettyPrinter(separators)
                  .withObjectIndenter(lines)
                  .withArrayIndenter(lines)),
          value);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot be written as JSON: " + e.getMessage(), e);
    }
    return bytes.toString(UTF_8);
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof Number number) {
      writeNumber(json, number);
    } else if (value instanceof JsonObject object) {
      json.writeStartObject();
      for (int member = 0; member < object.size(); member++) {
        json.writeFieldName(object.nameAt(member));
        write(json, object.valueAt(member));
      }
      json.writeEndObject();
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
