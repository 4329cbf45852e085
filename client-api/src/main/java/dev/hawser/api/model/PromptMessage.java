package dev.hawser.api.model;

import java.util.Map;

/** One message of a prompt. */
public final class PromptMessage extends JsonView {
  private PromptMessage(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static PromptMessage of(Map<String, ?> json) {
    return new PromptMessage(json);
  }

  /** Returns {@code user} or {@code assistant}. */
  public String role() {
    return textOrEmpty("role");
  }

  /** Returns what it says. */
  public Content content() {
    return Content.of(json.object("content"));
  }
}
