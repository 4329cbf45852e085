package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;

/** One argument of a prompt. */
public final class PromptArgument extends JsonView {
  private PromptArgument(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static PromptArgument of(Map<String, ?> json) {
    return new PromptArgument(json);
  }

  /** Returns its name. */
  public String name() {
    return textOrEmpty("name");
  }

  /** Returns the name to show to people. */
  public Optional<String> title() {
    return optional("title");
  }

  /** Returns what it means. */
  public Optional<String> description() {
    return optional("description");
  }

  /** Returns whether it must be given. */
  public boolean isRequired() {
    return json.isTrue("required");
  }
}
