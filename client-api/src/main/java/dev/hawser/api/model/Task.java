package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How a server's task stands. */
public final class Task extends JsonView {
  private Task(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static Task of(Map<String, ?> json) {
    return new Task(json);
  }

  /** Returns the id by which it can be resumed. */
  public String id() {
    return textOrEmpty("taskId");
  }

  /**
   * Returns {@code working}, {@code input_required}, {@code completed}, {@code failed} or {@code
   * cancelled}.
   */
  public String status() {
    return textOrEmpty("status");
  }

  /** Returns whether its status can no longer change. */
  public boolean isFinished() {
    return Set.of("completed", "failed", "cancelled").contains(status());
  }

  /** Returns what the server says about the status. */
  public Optional<String> message() {
    return optional("statusMessage");
  }
}
