package dev.hawser.config;

import dev.hawser.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Adds and removes an entry by changing only its own part of the text, so that comments, order,
 * unknown keys and layout stay.
 */
final class Splice {
  private static final Pattern STRING_COMMENT_OR_COMMA =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|((?://|#)[^\r\n]*+|(?s:/\\*.*?\\*/))|(,)");

  private final String text;
  private final String newline;
  private final String step;

  Splice(String text) {
    this.text = text;
    newline = text.contains("\r\n") ? "\r\n" : "\n";
    Matcher indented = Pattern.compile("(?m)^([ \t]+)\"").matcher(text);
    step = indented.find() ? indented.group(1) : "  ";
  }

  /** Returns the text with a member at the end of an object; or, for null, with a first object. */
  String add(@Nullable Node object, String name, Map<String, ?> value) {
    if (object == null) {
      return text
          + (text.isBlank() || text.endsWith("\n") ? "" : newline)
          + render(Map.of(name, value), "")
          + newline;
    }
    int brace = object.end() - 1;
    int contentEnd = text.substring(0, brace).stripTrailing().length();
    String outer = indentAt(object.start());
    String member =
        newline
            + outer
            + step
            + Json.write(name)
            + ": "
            + render(value, outer + step)
            + newline
            + outer;
    int lastEnd =
        object.members().isEmpty()
            ? contentEnd
            : object.members().get(object.members().size() - 1).node().end();
    boolean needsComma = !object.members().isEmpty() && comma(lastEnd, brace) < 0;
    return text.substring(0, lastEnd)
        + (needsComma ? "," : "")
        + text.substring(lastEnd, Math.max(lastEnd, contentEnd))
        + member
        + text.substring(brace);
  }

  /** Returns the text without a member. The comments inside it stay where it was. */
  String remove(Node object, Node.Member member) {
    int index = object.members().indexOf(member);
    int end = member.node().end();
    int after =
        comma(
            end,
            index + 1 < object.members().size()
                ? object.members().get(index + 1).start()
                : object.end());
    int before =
        after >= 0 || index == 0
            ? -1
            : comma(object.members().get(index - 1).node().end(), member.start());
    String comments =
        STRING_COMMENT_OR_COMMA
            .matcher(text)
            .region(member.start(), end)
            .results()
            .map(found -> found.group(1))
            .filter(Objects::nonNull)
            .map(comment -> comment + newline + indentAt(member.start()))
            .collect(Collectors.joining());
    String head = without(text.substring(0, member.start()), before) + comments;
    String tail = without(text.substring(end), after - end);
    Matcher restOfLine = Pattern.compile("[ \t]*\\R").matcher(tail);
    boolean lineIsEmpty =
        head.substring(head.lastIndexOf('\n') + 1).isBlank() && restOfLine.lookingAt();
    return lineIsEmpty
        ? head.substring(0, head.lastIndexOf('\n') + 1) + tail.substring(restOfLine.end())
        : head + tail;
  }

  private static String without(String part, int index) {
    return index < 0 ? part : part.substring(0, index) + part.substring(index + 1);
  }

  private int comma(int from, int to) {
    return STRING_COMMENT_OR_COMMA
        .matcher(text)
        .region(from, to)
        .results()
        .filter(found -> found.group(2) != null)
        .mapToInt(MatchResult::start)
        .findFirst()
        .orElse(-1);
  }

  private String indentAt(int offset) {
    String line = text.substring(text.lastIndexOf('\n', offset) + 1, offset);
    return line.substring(0, line.length() - line.stripLeading().length());
  }

  private String render(@Nullable Object value, String indent) {
    if (value instanceof List<?> array) {
      return array.stream()
          .map(element -> render(element, indent))
          .collect(Collectors.joining(", ", "[", "]"));
    }
    if (!(value instanceof Map<?, ?> object) || object.isEmpty()) {
      return Json.write(value);
    }
    return object.entrySet().stream()
        .map(
            member ->
                indent
                    + step
                    + Json.write(member.getKey())
                    + ": "
                    + render(member.getValue(), indent + step))
        .collect(Collectors.joining("," + newline, "{" + newline, newline + indent + "}"));
  }
}
