package dev.hawser.api.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A prompt with its arguments filled in. */
public final class PromptResult extends JsonView {
  private PromptResult(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static PromptResult of(Map<String, ?> json) {
    return new PromptResult(json);
  }

  /** Returns what it is for. */
  public Optional<String> description() {
    return optional("description");
  }

  /** Returns the messages, in order. */
  public List<PromptMessage> messages() {
    return views("messages", PromptMessage::of);
  }
}
