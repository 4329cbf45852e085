package dev.hawser.conformance.internal;

import static java.util.Objects.requireNonNull;

import dev.hawser.Json;
import dev.hawser.api.internal.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * An object within a message, to be held to the specification's schema. A failure names the path,
 * and has the message as its evidence.
 */
public record Shape(Evidence evidence, String path, JsonObject json) {
  private static final Map<Class<?>, String> TYPES =
      Map.of(
          String.class,
          "a string",
          Number.class,
          "a number",
          Boolean.class,
          "a boolean",
          JsonObject.class,
          "an object",
          List.class,
          "an array");

  /** Fails a check unless the condition holds. */
  @FunctionalInterface
  public interface Evidence {
    void expect(boolean condition, String complaint);
  }

  public boolean has(String member) {
    return json.containsKey(member);
  }

  /** Requires members of a type. */
  public Shape needs(Class<?> type, String... members) {
    for (String member : members) {
      expect(has(member), member, "is missing");
    }
    return may(type, members);
  }

  /** Requires a type of those members that are there. Null is not absent. */
  public Shape may(Class<?> type, String... members) {
    for (String member : members) {
      expect(
          !has(member) || type.isInstance(json.get(member)),
          member,
          "is " + (json.get(member) == null ? "null, and not " : "not ") + TYPES.get(type));
    }
    return this;
  }

  public String text(String member) {
    return requireNonNull(needs(String.class, member).json.string(member));
  }

  /** Returns a member that is an object; an empty one if it is absent. */
  public Shape object(String member) {
    return new Shape(
        evidence, path + "." + member, may(JsonObject.class, member).json.object(member));
  }

  /** Returns the objects of an array; none if it is absent. */
  public List<Shape> objects(String member) {
    may(List.class, member);
    expect(
        !(json.get(member) instanceof List<?> items)
            || items.stream().allMatch(JsonObject.class::isInstance),
        member,
        "holds something that is not an object");
    return elements(member);
  }

  /** Returns what objects an array has, and judges nothing. */
  public List<Shape> elements(String member) {
    List<JsonObject> items = json.elements(member, JsonObject.class);
    return IntStream.range(0, items.size())
        .mapToObj(
            i -> {
              JsonObject item = items.get(i);
              // In a long list, the item is better evidence than the start of the message.
              Evidence narrowed =
                  (condition, complaint) -> {
                    try {
                      evidence.expect(condition, complaint);
                    } catch (Verdict whole) {
                      throw whole.received.length() < 1000
                          ? whole
                          : Verdict.failed(
                              complaint, whole.sent, "... " + Json.write(item) + " ...");
                    }
                  };
              return new Shape(
                  narrowed,
                  path
                      + "."
                      + member
                      + "["
                      + (item.get("name") instanceof String name ? name : i)
                      + "]",
                  item);
            })
        .toList();
  }

  public void expect(boolean condition, String member, String complaint) {
    if (!condition) {
      evidence.expect(false, path + "." + member + " " + complaint);
    }
  }
}
