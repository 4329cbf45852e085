package dev.hawser.api.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A server's request for a model's next message. Preferences such as {@code temperature} are in
 * {@link #asMap()}.
 */
public final class SamplingRequest extends JsonView {
  private SamplingRequest(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static SamplingRequest of(Map<String, ?> json) {
    return new SamplingRequest(json);
  }

  /** Returns the conversation so far. */
  public List<SamplingMessage> messages() {
    return views("messages", SamplingMessage::of);
  }

  /** Returns the system prompt that the server would like. The host may change it. */
  public Optional<String> systemPrompt() {
    return optional("systemPrompt");
  }

  /** Returns the most tokens that the answer should have. */
  public OptionalLong maxTokens() {
    return optionalLong(json.number("maxTokens"));
  }

  /** Returns the tools that the model may ask for. The server runs them. */
  public List<Tool> tools() {
    return views("tools", Tool::of);
  }
}
