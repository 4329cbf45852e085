package dev.hawser.api.model;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable view of one JSON object. Two views of a kind are equal when their JSON is. */
public abstract class JsonView {
  final JsonObject json;

  JsonView(Map<String, ?> json) {
    this.json = JsonValues.freezeObject(json);
  }

  /** Returns the whole object as it came, unmodifiable and in its original order. */
  public final Map<String, @Nullable Object> asMap() {
    return json;
  }

  final Optional<String> optional(String key) {
    return Optional.ofNullable(json.string(key));
  }

  final String textOrEmpty(String key) {
    return requireNonNullElse(json.string(key), "");
  }

  static OptionalLong optionalLong(@Nullable Number number) {
    return number == null ? OptionalLong.empty() : OptionalLong.of((long) number.doubleValue());
  }

  final Optional<byte[]> base64(String key) {
    // The MIME decoder would skip any other character too, and give wrong bytes.
    return optional(key).map(text -> Base64.getDecoder().decode(text.replaceAll("\\s", "")));
  }

  final <T> List<T> views(String key, Function<JsonObject, T> view) {
    List<JsonObject> objects = json.elements(key, JsonObject.class);
    return objects.size() == 1
        ? List.of(view.apply(objects.get(0)))
        : objects.stream().map(view).toList();
  }

  /** Joins the parts that have text. A single text, which may be huge, is not copied. */
  static <T> String lines(List<T> parts, Function<T, Optional<String>> text) {
    if (parts.size() == 1) {
      return text.apply(parts.get(0)).orElse("");
    }
    return parts.stream().map(text).flatMap(Optional::stream).collect(Collectors.joining("\n"));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JsonView view
        && getClass() == view.getClass()
        && json.equals(view.json);
  }

  @Override
  public final int hashCode() {
    return json.hashCode();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + json;
  }
}
