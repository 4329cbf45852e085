package dev.hawser.api.model;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A server's suggestions for the value of an argument. */
public final class Completion extends JsonView {
  private Completion(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static Completion of(Map<String, ?> json) {
    return new Completion(json);
  }

  /** Returns the suggestions, best first. */
  public List<String> values() {
    return json.object("completion").elements("values", String.class);
  }

  /** Returns how many matches there are in all. */
  public OptionalLong total() {
    return optionalLong(json.object("completion").number("total"));
  }

  /** Returns whether there are more matches than were sent. */
  public boolean hasMore() {
    return json.object("completion").isTrue("hasMore");
  }
}
