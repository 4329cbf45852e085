package dev.hawser.config;

import dev.hawser.api.internal.JsonObject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A value that an entry leaves to the user, as {@code ${input:id}}. Immutable. */
public final class Input {
  private final String server;
  private final String id;
  private final @Nullable JsonObject declaration;

  Input(String server, String id, @Nullable JsonObject declaration) {
    this.server = server;
    this.id = id;
    this.declaration = declaration;
  }

  /** Returns the name of the server that needs it. */
  public String server() {
    return server;
  }

  /** Returns its id, which several entries may share. */
  public String id() {
    return id;
  }

  /** Returns what the file's {@code inputs} say that it is for. */
  public Optional<String> description() {
    return Optional.ofNullable(declaration).map(declared -> declared.string("description"));
  }

  /** Returns whether to hide it as it is typed: it is declared as a password, or not declared. */
  public boolean isSecret() {
    return declaration == null || declaration.isTrue("password");
  }

  @Override
  public String toString() {
    return "Input[" + server + ", " + id + "]";
  }
}
