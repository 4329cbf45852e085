package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;

/** A message from a server's log, with known secrets masked. */
public final class LogMessage extends JsonView {
  private LogMessage(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static LogMessage of(Map<String, ?> json) {
    return new LogMessage(json);
  }

  /** Returns the severity as the wire names it, from {@code debug} to {@code emergency}. */
  public String level() {
    return textOrEmpty("level");
  }

  /** Returns the part of the server that wrote it. */
  public Optional<String> logger() {
    return optional("logger");
  }

  /** Returns what was logged, which may be any JSON value. */
  public Optional<Object> data() {
    return Optional.ofNullable(json.get("data"));
  }
}
