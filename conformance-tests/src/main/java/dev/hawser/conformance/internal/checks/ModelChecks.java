package dev.hawser.conformance.internal.checks;

import dev.hawser.Json;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.conformance.internal.Probe;
import dev.hawser.conformance.internal.Rule;
import dev.hawser.conformance.internal.Shape;
import dev.hawser.conformance.internal.Verdict;
import dev.hawser.conformance.internal.schema.Contradictions;
import dev.hawser.conformance.internal.schema.SchemaDocument;
import dev.hawser.conformance.report.Level;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the specification allows, and a model or its provider does not take well. */
final class ModelChecks {
  private static final int MOST_TOOLS = 128;
  private static final int MOST_CHARACTERS = 40_000;
  private static final Pattern PARAMETER_NAME = Pattern.compile("[\\w.-]{1,64}");

  /** A region's flag, and a joiner or a direction mark in a script or an emoji that needs one. */
  private static final Pattern NEEDED =
      Pattern.compile(
          "\\x{1F3F4}[\\x{E0030}-\\x{E007A}]{4,6}\\x{E007F}|(?<=[^\\p{ASCII}\\p{Cf}])[\\x{200C}-\\x{200F}]");

  private static final Pattern HIDDEN =
      Pattern.compile(
          "[\\p{Cc}\\p{Cf}\\x{E0000}-\\x{E007F}&&[^\\t\\n\\r]]|[\\x{FE00}-\\x{FE0F}\\x{E0100}-\\x{E01EF}]{2}");

  private ModelChecks() {}

  @Rule(
      id = "model.accepted-schemas",
      level = Level.ADVICE,
      section = "server/tools#tool",
      expects =
          "No input schema uses anything that OpenAI or Anthropic rejects: a union, enum or not at its root, an array without items, or a parameter with an unusual name.",
      mend =
          "Make the root a plain object, give each array its items, and name parameters with up to 64 letters, digits, _, . or -.")
  static void modelAcceptedSchemas(Probe probe) {
    for (Shape tool : ToolChecks.tools(probe)) {
      JsonObject schema = tool.json().object("inputSchema");
      Stream.of("anyOf", "oneOf", "allOf", "enum", "not")
          .forEach(
              keyword ->
                  tool.expect(
                      !schema.containsKey(keyword),
                      "inputSchema",
                      "has " + keyword + " at its root"));
      schema
          .object("properties")
          .keySet()
          .forEach(
              name ->
                  tool.expect(
                      PARAMETER_NAME.matcher(name).matches(),
                      "inputSchema",
                      "has a parameter named '" + name + "'"));
      SchemaDocument.walk(
          schema,
          "inputSchema",
          (path, node) ->
              tool.expect(
                  node.containsKey("items")
                      || !("array".equals(node.get("type"))
                          || node.elements("type", String.class).contains("array")),
                  path,
                  "is an array without items"));
    }
  }

  @Rule(
      id = "model.satisfiable-schemas",
      level = Level.ADVICE,
      section = "server/tools#tool",
      expects = "No schema, and no parameter in one, contradicts itself.",
      mend = "Mend the keywords that are named: no value can satisfy them all.")
  static void modelSatisfiableSchemas(Probe probe) {
    for (Shape tool : ToolChecks.tools(probe)) {
      for (String member : List.of("inputSchema", "outputSchema")) {
        Contradictions.in(tool.json().object(member), member)
            .ifPresent(found -> tool.expect(false, found.path(), found.what()));
      }
    }
  }

  @Rule(
      id = "model.hidden-characters",
      level = Level.ADVICE,
      section = "server/tools#security-considerations",
      expects =
          "Descriptions, titles and instructions contain no control characters or invisible characters.",
      mend = "Remove it: a model reads what the person who approves the server does not see.")
  static void modelHiddenCharacters(Probe probe) {
    Shape greeting = probe.greeting().result();
    Stream<Shape> instructions =
        greeting.has("instructions") ? Stream.of(greeting) : Stream.empty();
    for (Shape item :
        Verdict.some(
            Stream.concat(
                instructions, Listing.all(probe).stream().flatMap(list -> list.items().stream())),
            "it describes nothing")) {
      item.json().forEach((member, value) -> expectVisible(item, member, value));
    }
  }

  @Rule(
      id = "model.list-size",
      level = Level.ADVICE,
      section = "server/tools#listing-tools",
      expects =
          "The server lists at most 128 tools, whose names, descriptions and input schemas take at most 40,000 characters.",
      mend =
          "Shorten the largest, merge tools, or let users choose a set: every prompt carries the list.")
  static void modelListSize(Probe probe) {
    List<Shape> tools = ToolChecks.tools(probe);
    long size = tools.stream().mapToLong(ModelChecks::size).sum();
    if (tools.size() > MOST_TOOLS || size > MOST_CHARACTERS) {
      throw Verdict.failed(
          String.format(Locale.ROOT, "its %d tools take %,d characters", tools.size(), size),
          "tools/list",
          tools.stream()
              .sorted(Comparator.comparingLong(ModelChecks::size).reversed())
              .limit(5)
              .map(tool -> tool.json().get("name") + ": " + size(tool))
              .collect(Collectors.joining(", ", "The largest: ", "")));
    }
  }

  private static long size(Shape tool) {
    return Stream.of("name", "description", "inputSchema")
        .mapToLong(member -> Json.write(tool.json().get(member)).length())
        .sum();
  }

  private static void expectVisible(Shape item, String path, @Nullable Object value) {
    if (value instanceof JsonObject object) {
      object.forEach((member, inner) -> expectVisible(item, path + "." + member, inner));
    } else if (value instanceof List<?> array) {
      array.forEach(inner -> expectVisible(item, path, inner));
    } else if (value instanceof String text
        && Stream.of("description", "title", "instructions").anyMatch(path::endsWith)) {
      Matcher hidden = HIDDEN.matcher(NEEDED.matcher(text).replaceAll(" "));
      if (hidden.find()) {
        item.expect(false, path, String.format("holds U+%04X", hidden.group().codePointAt(0)));
      }
    }
  }
}
