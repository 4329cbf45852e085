package dev.hawser.config;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.internal.JsonObject;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One server's entry in a file, and what became of it. Immutable. */
public final class ServerEntry {
  /** Whether an entry can be used. */
  public enum State {
    /** It has a {@linkplain ServerEntry#config() configuration}, which may be a disabled one. */
    USABLE,
    /** It is switched off, and lacks something that it would need to run, such as a variable. */
    DISABLED,
    /** It is a project's, and has not been approved as it is now. */
    UNAPPROVED,
    /** It is a project's, and the user has said no to it as it is now. */
    REJECTED,
    /** Something in it is wrong. */
    INVALID
  }

  final JsonObject written;
  final String fingerprint;
  private final String name;
  private final Scope scope;
  private final Path file;
  private final State state;
  private final @Nullable ServerConfig config;
  private final String problem;

  /** Makes an entry that has not been judged yet. */
  ServerEntry(String name, Scope scope, Path file, JsonObject written) {
    this.name = name;
    this.scope = scope;
    this.file = file;
    this.written = written;
    state = State.UNAPPROVED;
    config = null;
    fingerprint = "";
    problem = "it has not been approved as it is now";
  }

  ServerEntry(
      ServerEntry unjudged,
      State state,
      @Nullable ServerConfig config,
      String fingerprint,
      String problem) {
    name = unjudged.name;
    scope = unjudged.scope;
    file = unjudged.file;
    written = unjudged.written;
    this.state = state;
    this.config = config;
    this.fingerprint = fingerprint;
    this.problem = problem;
  }

  /** Returns the server's name. */
  public String name() {
    return name;
  }

  /** Returns the scope that it stands in. */
  public Scope scope() {
    return scope;
  }

  /** Returns the file that it stands in. */
  public Path file() {
    return file;
  }

  /** Returns whether it can be used. */
  public State state() {
    return state;
  }

  /** Returns the configuration of an entry that is usable. */
  public Optional<ServerConfig> config() {
    return Optional.ofNullable(config);
  }

  /** Returns why it is not usable. It never quotes a value. */
  public Optional<String> problem() {
    return state == State.USABLE ? Optional.empty() : Optional.of(problem);
  }

  /**
   * Returns the entry as it was written, with its variables unexpanded. This is what a user must
   * see to approve it.
   */
  public Map<String, @Nullable Object> json() {
    return written;
  }

  /**
   * Returns the same with the values of {@code env} and {@code headers}, and whatever else looks
   * like a secret, masked.
   */
  public Map<String, @Nullable Object> maskedJson() {
    return Masking.of(written, false);
  }

  @Override
  public String toString() {
    return "ServerEntry[" + name + ", " + scope + ", " + state + "]";
  }
}
