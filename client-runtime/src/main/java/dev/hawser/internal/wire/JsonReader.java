package dev.hawser.internal.wire;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.hawser.api.internal.JsonObject;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one JSON text into immutable values, with no digit lost and under limits on depth and
 * count.
 */
public final class JsonReader implements Closeable {
  /** Depth and size are bounded by our own limits, whose errors can name them. */
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final JsonFactory FILE_PARSERS =
      PARSERS.rebuild().enable(JsonFactory.Feature.CHARSET_DETECTION).build();

  private static final int LONG_TEXT = 16 << 10;

  /** Says which limit a text has crossed. */
  static final class OverLimit extends IOException {
    private static final long serialVersionUID = 1;

    final String setting;
    final int limit;

    OverLimit(String setting, int limit) {
      super("the JSON exceeds " + setting + " (" + limit + ")");
      this.setting = setting;
      this.limit = limit;
    }
  }

  private final JsonParser parser;
  private final boolean large;
  private final int maxDepth;
  private final int maxValues;
  private int values;

  JsonReader(byte[] bytes, int offset, int length, int maxDepth, int maxValues) throws IOException {
    this(parserOf(bytes, offset, length), length, maxDepth, maxValues);
  }

  private JsonReader(JsonParser parser, int length, int maxDepth, int maxValues) {
    large = length >= LONG_TEXT;
    this.parser = parser;
    this.maxDepth = maxDepth;
    this.maxValues = maxValues;
  }

  private static JsonParser parserOf(byte[] bytes, int offset, int length) throws IOException {
    int bom =
        length >= 3
                && bytes[offset] == (byte) 0xEF
                && bytes[offset + 1] == (byte) 0xBB
                && bytes[offset + 2] == (byte) 0xBF
            ? 3
            : 0;
    return PARSERS.createParser(bytes, offset + bom, length - bom);
  }

  /**
   * Reads a text of the host's own.
   *
   * @throws IllegalArgumentException if it is not exactly one JSON value
   */
  public static @Nullable Object parse(byte[] json) {
    return parse(json, false);
  }

  /**
   * Reads a file's bytes as {@link #parse(byte[])} does, in whichever Unicode encoding it was
   * saved.
   */
  public static @Nullable Object parseFile(byte[] json) {
    return parse(json, true);
  }

  private static @Nullable Object parse(byte[] json, boolean isFile) {
    try (JsonReader reader =
        new JsonReader(
            isFile ? FILE_PARSERS.createParser(json) : parserOf(json, 0, json.length),
            json.length,
            1000,
            Integer.MAX_VALUE)) {
      Object value = reader.value(reader.next(), 0);
      if (reader.next() != null) {
        throw new JsonParseException(reader.parser, "more text follows the value");
      }
      return value;
    } catch (JsonProcessingException e) {
      String where =
          e.getLocation() == null
              ? ""
              : " at line "
                  + e.getLocation().getLineNr()
                  + ", column "
                  + e.getLocation().getColumnNr();
      throw new IllegalArgumentException(
          "Invalid JSON"
              + where
              + ": "
              + e.getOriginalMessage()
                  .replaceFirst(" \\((start marker|for \\w+ starting) at .*", ""),
          e);
    } catch (IOException e) {
      throw new IllegalArgumentException("Invalid JSON: " + e.getMessage(), e);
    }
  }

  @Nullable JsonToken next() throws IOException {
    return parser.nextToken();
  }

  /** Returns the next name of the current object, or null at its end. */
  @Nullable String nextName() throws IOException {
    return parser.nextFieldName();
  }

  /** Reads the value that starts with the token, inside {@code depth} containers. */
  @Nullable Object value(@Nullable JsonToken token, int depth) throws IOException {
    if (token == null) {
      throw new JsonParseException(parser, "a value is missing");
    }
    if (++values > maxValues) {
      throw new OverLimit("maxJsonValues", maxValues);
    }
    if (token.isStructStart() && depth >= maxDepth) {
      throw new OverLimit("maxJsonDepth", maxDepth);
    }
    return switch (token) {
      case START_OBJECT -> object(depth + 1);
      case START_ARRAY -> array(depth + 1);
      case VALUE_STRING ->
          large && parser.getTextLength() >= LONG_TEXT ? longText() : parser.getText();
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      case VALUE_NUMBER_FLOAT -> decimal();
      case VALUE_TRUE -> true;
      case VALUE_FALSE -> false;
      default -> null;
    };
  }

  private JsonObject object(int depth) throws IOException {
    JsonObject.Builder object = new JsonObject.Builder();
    for (String name = nextName(); name != null; name = nextName()) {
      object.put(name, value(next(), depth));
    }
    JsonObject built = object.build();
    return built.isEmpty() ? JsonObject.EMPTY : built;
  }

  private List<@Nullable Object> array(int depth) throws IOException {
    // These forms are smaller than a wrapper, since one message may hold a million arrays. They
    // allow nulls.
    JsonToken token = next();
    if (token == JsonToken.END_ARRAY) {
      return Collections.emptyList();
    }
    Object first = value(token, depth);
    token = next();
    if (token == JsonToken.END_ARRAY) {
      return Collections.singletonList(first);
    }
    List<@Nullable Object> elements = new ArrayList<>();
    elements.add(first);
    for (; token != JsonToken.END_ARRAY; token = next()) {
      elements.add(value(token, depth));
    }
    return elements.stream().toList();
  }

  /**
   * A string for each of the parser's segments is made in bulk, where {@code getText} would copy by
   * the character.
   */
  private String longText() throws IOException {
    List<String> pieces = new ArrayList<>();
    parser.getText(
        new Writer() {
          @Override
          public void write(char[] segment, int offset, int length) {
            pieces.add(new String(segment, offset, length));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
    return String.join("", pieces);
  }

  private BigDecimal decimal() throws IOException {
    try {
      return parser.getDecimalValue();
    } catch (NumberFormatException e) {
      throw new JsonParseException(parser, "a number's exponent is out of range", e);
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
