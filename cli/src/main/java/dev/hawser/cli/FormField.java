package dev.hawser.cli;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One field of a server's form, and what may be typed into it. */
record FormField(String name, Map<?, ?> schema, boolean required) {
  static List<FormField> allOf(Map<String, @Nullable Object> form) {
    List<?> required = list(form.get("required"));
    return map(form.get("properties")).entrySet().stream()
        .map(
            field ->
                new FormField(
                    String.valueOf(field.getKey()),
                    map(field.getValue()),
                    required.contains(field.getKey())))
        .toList();
  }

  List<String> help() {
    List<String> lines = new ArrayList<>();
    Optional.ofNullable(schema.get("description")).ifPresent(text -> lines.add(text.toString()));
    int number = 0;
    for (String title : choices().values()) {
      lines.add(++number + ") " + title);
    }
    return lines;
  }

  String label() {
    Object usual = schema.get("default");
    String kind = is("array") ? " (separate with commas)" : is("boolean") ? " (y/n)" : "";
    return Objects.toString(schema.get("title"), name)
        + kind
        + (usual != null ? " [" + usual + "]" : required ? "" : " (optional)")
        + ": ";
  }

  /**
   * Returns the value of what was typed; empty to leave the field out. An {@link
   * IllegalArgumentException} says what is wrong.
   */
  Optional<Object> parse(String typed) {
    if (typed.isEmpty()) {
      require(!required || schema.get("default") != null, "This field is required.");
      return Optional.ofNullable(schema.get("default"));
    }
    if (is("array")) {
      List<String> picked =
          Stream.of(typed.split(",", -1)).map(String::strip).map(this::choose).distinct().toList();
      requireWithin(
          BigDecimal.valueOf(picked.size()), "minItems", "maxItems", "The number of choices");
      return Optional.of(picked);
    }
    if (is("boolean")) {
      require(typed.matches("(?i)y|yes|true|n|no|false"), "Type y or n.");
      return Optional.of(typed.matches("(?i)y|yes|true"));
    }
    if (is("number") || is("integer")) {
      require(
          typed.matches(is("integer") ? "-?[0-9]+" : "-?[0-9]+(\\.[0-9]+)?"),
          is("integer") ? "Type a whole number." : "Type a number.");
      requireWithin(new BigDecimal(typed), "minimum", "maximum", "The number");
      return Optional.of(new BigDecimal(typed));
    }
    requireWithin(
        BigDecimal.valueOf(typed.codePointCount(0, typed.length())),
        "minLength",
        "maxLength",
        "The length");
    return Optional.of(choose(typed));
  }

  private String choose(String typed) {
    List<String> values = List.copyOf(choices().keySet());
    if (values.isEmpty() || values.contains(typed)) {
      return typed;
    }
    int number = typed.matches("[0-9]{1,6}") ? Integer.parseInt(typed) : 0;
    require(
        number >= 1 && number <= values.size(), "Type a number from 1 to " + values.size() + ".");
    return values.get(number - 1);
  }

  /** Returns the titles by value. */
  private Map<String, String> choices() {
    Map<?, ?> item = is("array") ? map(schema.get("items")) : schema;
    Map<String, String> titles = new LinkedHashMap<>();
    Iterator<?> names = list(item.get("enumNames")).iterator();
    list(item.get("enum"))
        .forEach(
            value ->
                titles.put(
                    String.valueOf(value), String.valueOf(names.hasNext() ? names.next() : value)));
    Stream.of("oneOf", "anyOf")
        .flatMap(keyword -> list(item.get(keyword)).stream())
        .map(FormField::map)
        .forEach(
            choice ->
                titles.put(
                    String.valueOf(choice.get("const")),
                    Objects.toString(choice.get("title"), String.valueOf(choice.get("const")))));
    return titles;
  }

  private void requireWithin(BigDecimal value, String least, String most, String what) {
    require(
        !(schema.get(least) instanceof Number bound)
            || value.compareTo(new BigDecimal(bound.toString())) >= 0,
        what + " must be at least " + schema.get(least) + ".");
    require(
        !(schema.get(most) instanceof Number bound)
            || value.compareTo(new BigDecimal(bound.toString())) <= 0,
        what + " must be at most " + schema.get(most) + ".");
  }

  private boolean is(String type) {
    return type.equals(schema.get("type"));
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalArgumentException(complaint);
    }
  }

  private static Map<?, ?> map(@Nullable Object value) {
    return value instanceof Map<?, ?> map ? map : Map.of();
  }

  private static List<?> list(@Nullable Object value) {
    return value instanceof List<?> list ? list : List.of();
  }
}
