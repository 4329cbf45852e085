package dev.hawser.api.model;

import dev.hawser.api.internal.JsonValues;
import java.util.Map;

/** The model's answer to a {@link SamplingRequest}. */
public final class SamplingResult extends JsonView {
  private SamplingResult(Map<String, ?> json) {
    super(json);
  }

  /**
   * Views a copy of the given JSON object, which needs {@code role}, {@code model} and {@code
   * content}.
   */
  public static SamplingResult of(Map<String, ?> json) {
    return new SamplingResult(json);
  }

  /** Makes the answer of a model that ended its turn with one text. */
  public static SamplingResult ofText(String model, String text) {
    return of(
        JsonValues.object(
            "role",
            "assistant",
            "model",
            model,
            "content",
            Content.ofText(text).asMap(),
            "stopReason",
            "endTurn"));
  }
}
