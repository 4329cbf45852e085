package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** How far a call has come. */
public final class Progress extends JsonView {
  private Progress(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static Progress of(Map<String, ?> json) {
    return new Progress(json);
  }

  /** Returns the work done so far, in the server's own unit. */
  public double progress() {
    Number done = json.number("progress");
    return done == null ? 0 : done.doubleValue();
  }

  /** Returns the work in all, if the server knows it. */
  public OptionalDouble total() {
    Number total = json.number("total");
    return total == null ? OptionalDouble.empty() : OptionalDouble.of(total.doubleValue());
  }

  /** Returns what the server is doing. */
  public Optional<String> message() {
    return optional("message");
  }
}
