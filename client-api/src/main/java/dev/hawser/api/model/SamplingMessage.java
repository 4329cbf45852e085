package dev.hawser.api.model;

import dev.hawser.api.internal.JsonObject;
import java.util.List;
import java.util.Map;

/** One message of a {@link SamplingRequest}. */
public final class SamplingMessage extends JsonView {
  private SamplingMessage(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static SamplingMessage of(Map<String, ?> json) {
    return new SamplingMessage(json);
  }

  /** Returns {@code user} or {@code assistant}. */
  public String role() {
    return textOrEmpty("role");
  }

  /** Returns its blocks, among which may be {@code tool_use} and {@code tool_result}. */
  public List<Content> content() {
    return json.get("content") instanceof JsonObject single
        ? List.of(Content.of(single))
        : views("content", Content::of);
  }

  /** Returns the text blocks, joined by line feeds. */
  public String text() {
    return lines(content(), Content::text);
  }
}
