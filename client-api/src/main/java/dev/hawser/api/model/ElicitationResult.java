package dev.hawser.api.model;

import dev.hawser.api.internal.JsonValues;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the user made of an {@link Elicitation}. */
public final class ElicitationResult extends JsonView {
  private ElicitationResult(String action, @Nullable Map<String, ?> content) {
    super(JsonValues.object("action", action, "content", content));
  }

  /** The user filled in the form. */
  public static ElicitationResult accept(Map<String, ?> content) {
    return new ElicitationResult("accept", content);
  }

  /** The user agreed to visit the page, or to the form's defaults. */
  public static ElicitationResult accept() {
    return new ElicitationResult("accept", null);
  }

  /** The user said no. */
  public static ElicitationResult decline() {
    return new ElicitationResult("decline", null);
  }

  /** The user dismissed the question without choosing. */
  public static ElicitationResult cancel() {
    return new ElicitationResult("cancel", null);
  }

  /** Returns whether the user agreed. */
  public boolean isAccepted() {
    return textOrEmpty("action").equals("accept");
  }

  /** Returns the form's values by name. */
  public Map<String, @Nullable Object> content() {
    return json.object("content");
  }
}
