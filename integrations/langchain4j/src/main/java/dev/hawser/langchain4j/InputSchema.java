package dev.hawser.langchain4j;

import dev.hawser.Json;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fits a JSON Schema into LangChain4j's type for parameters. That type has fields for a few
 * keywords only, so subschemas stay raw, and the other keywords go into its description.
 */
final class InputSchema {
  private static final String OLD_PREFIX = "#/definitions/";

  /** Keywords whose values are instances, in which {@code $ref} means nothing. */
  private static final Set<String> DATA = Set.of("const", "default", "enum", "example", "examples");

  /** Keywords whose values map names, which are not keywords, to schemas. */
  private static final Set<String> BY_NAME =
      Set.of(
          "properties",
          "patternProperties",
          "dependentSchemas",
          "dependencies",
          "definitions",
          "$defs");

  /** What is added to each name of {@code definitions}, to keep it apart from {@code $defs}. */
  private final String suffix;

  private InputSchema(String suffix) {
    this.suffix = suffix;
  }

  static JsonObjectSchema convert(Map<String, @Nullable Object> schema) {
    String suffix = "";
    while (clashes(schema, suffix)) {
      suffix += "_";
    }
    return new InputSchema(suffix).build(schema);
  }

  private static boolean clashes(Map<String, @Nullable Object> schema, String suffix) {
    return schema.get("definitions") instanceof Map<?, ?> old
        && schema.get("$defs") instanceof Map<?, ?> current
        && old.keySet().stream().anyMatch(name -> current.containsKey(name + suffix));
  }

  private JsonObjectSchema build(Map<String, @Nullable Object> schema) {
    Map<String, @Nullable Object> rest = rewriteKeywords(schema);
    // The dialect is no constraint on the arguments.
    rest.remove("$schema");
    rest.remove("type", "object");
    Map<String, JsonSchemaElement> definitions = take(rest, "$defs", "");
    definitions.putAll(take(rest, "definitions", suffix));
    JsonObjectSchema.Builder typed =
        JsonObjectSchema.builder()
            .addProperties(take(rest, "properties", ""))
            .definitions(definitions);
    if (rest.get("required") instanceof List<?> names
        && names.stream().allMatch(String.class::isInstance)) {
      typed.required(names.stream().map(String.class::cast).toList());
      rest.remove("required");
    }
    if (rest.get("additionalProperties") instanceof Boolean allowed) {
      // It stays in the description too: LangChain4j writes the keyword in strict mode only.
      typed.additionalProperties(allowed);
    }
    List<String> description = new ArrayList<>();
    if (rest.get("description") instanceof String own) {
      description.add(own);
      rest.remove("description");
    }
    if (!rest.isEmpty()) {
      description.add("This JSON Schema also applies: " + Json.write(rest));
    }
    return typed.description(description.isEmpty() ? null : String.join("\n", description)).build();
  }

  /** Takes out a keyword's subschemas. One that is malformed allows anything, and stays behind. */
  private static Map<String, JsonSchemaElement> take(
      Map<String, @Nullable Object> rest, String keyword, String suffix) {
    Map<String, JsonSchemaElement> taken = new LinkedHashMap<>();
    if (rest.get(keyword) instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> malformed = new LinkedHashMap<>();
      members.forEach(
          (name, member) -> {
            if (member instanceof Boolean allowed) {
              // A raw schema must be an object.
              taken.put(name + suffix, JsonRawSchema.from(allowed ? "{}" : "{\"not\":{}}"));
            } else if (member instanceof Map<?, ?>) {
              taken.put(name + suffix, JsonRawSchema.from(Json.write(member)));
            } else {
              taken.put(name + suffix, JsonRawSchema.from("{}"));
              malformed.put(name, member);
            }
          });
      if (malformed.isEmpty()) {
        rest.remove(keyword);
      } else {
        rest.put(keyword, malformed);
      }
    }
    return taken;
  }

  private Map<String, @Nullable Object> rewriteKeywords(Map<?, ?> schema) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    schema.forEach((key, value) -> copy.put(key.toString(), rewriteKeyword(key.toString(), value)));
    return copy;
  }

  private @Nullable Object rewriteKeyword(String keyword, @Nullable Object value) {
    if (keyword.equals("$ref") && value instanceof String ref && ref.startsWith(OLD_PREFIX)) {
      int slash = ref.indexOf('/', OLD_PREFIX.length());
      int end = slash < 0 ? ref.length() : slash;
      return "#/$defs/" + ref.substring(OLD_PREFIX.length(), end) + suffix + ref.substring(end);
    }
    if (BY_NAME.contains(keyword) && value instanceof Map<?, ?> members) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      members.forEach((name, member) -> copy.put(name, rewrite(member)));
      return copy;
    }
    return DATA.contains(keyword) ? value : rewrite(value);
  }

  private @Nullable Object rewrite(@Nullable Object value) {
    if (value instanceof List<?> items) {
      return items.stream().map(this::rewrite).toList();
    }
    if (value instanceof Map<?, ?> schema) {
      // The references of a subschema with its own base point into that subschema.
      boolean hasOwnBase = schema.get("$id") instanceof String id && !id.startsWith("#");
      return hasOwnBase ? schema : rewriteKeywords(schema);
    }
    return value;
  }
}
