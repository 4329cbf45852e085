package dev.hawser.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.hawser.api.internal.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value, and where it stands in its text. Comments and trailing commas are allowed.
 *
 * @param members those of an object, in order and with any repeats
 */
record Node(@Nullable Object value, int start, int end, List<Member> members) {
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_YAML_COMMENTS)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(200).build())
          .build();

  record Member(String name, int start, Node node) {}

  /** Parses one object. A text with nothing but comments gives null. */
  static @Nullable Node parse(String text, String source) {
    try (JsonParser parser = PARSERS.createParser(text.toCharArray())) {
      if (parser.nextToken() == null) {
        return null;
      }
      Node root = read(parser);
      Mistake.unless(root.isObject(), where(source, text, root.start) + ": expected a JSON object");
      if (parser.nextToken() != null) {
        throw Mistake.of(
            where(source, text, offset(parser))
                + ": more follows the end of the first object. Put all the servers into one");
      }
      return root;
    } catch (JsonProcessingException e) {
      throw Mistake.of(
          where(source, text, e.getLocation() == null ? 0 : (int) e.getLocation().getCharOffset())
              + ": "
              + explain(e.getOriginalMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String where(String source, String text, int offset) {
    String[] lines =
        text.substring(0, Math.max(0, Math.min(offset, text.length()))).split("\r\n|\r|\n", -1);
    return source + ", line " + lines.length + ", column " + (lines[lines.length - 1].length() + 1);
  }

  boolean isObject() {
    return value instanceof JsonObject;
  }

  JsonObject json() {
    return value instanceof JsonObject object ? object : JsonObject.EMPTY;
  }

  Optional<Member> member(String name) {
    return members.stream()
        .filter(member -> member.name().equals(name))
        .reduce((first, last) -> last);
  }

  /** Returns the first member whose name an earlier one has. */
  Optional<Member> repeated() {
    Set<String> names = new HashSet<>();
    return members.stream().filter(member -> !names.add(member.name())).findFirst();
  }

  private static Node read(JsonParser parser) throws IOException {
    int start = offset(parser);
    List<Member> members = new ArrayList<>();
    Object value =
        switch (parser.currentToken()) {
          case START_OBJECT -> object(parser, members);
          case START_ARRAY -> array(parser);
          case VALUE_STRING -> parser.getText();
          case VALUE_NUMBER_INT -> parser.getNumberValue();
          case VALUE_NUMBER_FLOAT -> parser.getDecimalValue();
          case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
          default -> null;
        };
    return new Node(value, start, (int) parser.currentLocation().getCharOffset(), members);
  }

  private static JsonObject object(JsonParser parser, List<Member> members) throws IOException {
    JsonObject.Builder object = new JsonObject.Builder();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      int start = offset(parser);
      parser.nextToken();
      members.add(new Member(name, start, read(parser)));
      object.put(name, members.get(members.size() - 1).node().value());
    }
    return object.build();
  }

  private static List<@Nullable Object> array(JsonParser parser) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(read(parser).value());
    }
    return Collections.unmodifiableList(elements);
  }

  private static int offset(JsonParser parser) {
    return (int) parser.currentTokenLocation().getCharOffset();
  }

  /** The parser's own words may quote a secret that lacks its quotes. */
  private static String explain(String complaint) {
    if (complaint.contains("escape")) {
      return complaint.contains("CTRL-CHAR")
          ? "a string is not closed on its line"
          : "a backslash in a string must be doubled, as in C:\\\\Users";
    }
    if (complaint.matches("(?s).*(code 822[01]|code 821[67]|code 39\\b).*")) {
      return "only straight double quotes can enclose a string";
    }
    return complaint.startsWith("Unrecognized token")
        ? "a text needs double quotes"
        : complaint.replaceFirst("(?s)( \\((start marker|for \\w+ starting) at |: enable `).*", "");
  }
}
