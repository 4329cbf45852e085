package dev.hawser.api;

import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.internal.LazyObject;
import dev.hawser.api.internal.ToolCallAccess;
import dev.hawser.api.model.Tool;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A tool call on its way through the interceptors. Immutable. */
public final class ToolCall {
  static {
    ToolCallAccess.provide(ToolCall::withDefinition);
  }

  private final String server;
  private final String name;
  private final Supplier<Optional<Tool>> definition;
  private final Map<String, @Nullable Object> arguments;
  private final CallOptions options;
  private final @Nullable String user;

  private ToolCall(
      String server,
      String name,
      Supplier<Optional<Tool>> definition,
      Map<String, ?> arguments,
      CallOptions options,
      @Nullable String user) {
    this.user = user;
    this.server = server;
    this.name = name;
    this.definition = definition;
    this.arguments =
        arguments instanceof LazyObject lazy ? lazy : JsonValues.freezeObject(arguments);
    this.options = options;
  }

  /** Makes a call, as the client does, and as the test of an interceptor may. */
  public static ToolCall of(
      String server,
      String name,
      @Nullable Tool definition,
      Map<String, ?> arguments,
      CallOptions options) {
    return new ToolCall(
        server, name, () -> Optional.ofNullable(definition), arguments, options, null);
  }

  /** Returns the server's configured name. */
  public String server() {
    return server;
  }

  /** Returns the name that the server knows the tool by. */
  public String name() {
    return name;
  }

  /**
   * Returns the tool as the server lists it; empty if it does not. Once this has been read, the
   * call is sent only if the definition is still in force, which may cost a listing.
   */
  public Optional<Tool> definition() {
    return definition.get();
  }

  /** Returns the arguments as JSON, even if the caller gave a record or a bean. */
  public Map<String, @Nullable Object> arguments() {
    return arguments;
  }

  /** Returns the options that it is made with. */
  public CallOptions options() {
    return options;
  }

  /** Returns the {@linkplain McpClient#forUser user} that it is made for. */
  public Optional<String> user() {
    return Optional.ofNullable(user);
  }

  /**
   * Returns a copy with other arguments.
   *
   * @throws IllegalArgumentException if one is not a JSON value
   */
  public ToolCall withArguments(Map<String, ?> value) {
    return new ToolCall(server, name, definition, value, options, user);
  }

  /** Returns a copy with other options. */
  public ToolCall withOptions(CallOptions value) {
    return new ToolCall(server, name, definition, arguments, value, user);
  }

  /** Returns a copy for a user. The client sends a call as its view's user, whatever this says. */
  public ToolCall withUser(String value) {
    return new ToolCall(server, name, definition, arguments, options, value);
  }

  private ToolCall withDefinition(Supplier<Optional<Tool>> source) {
    return new ToolCall(server, name, source, arguments, options, user);
  }

  /** Names the call without its arguments, which may hold secrets. */
  @Override
  public String toString() {
    return "ToolCall[" + server + ", " + name + "]";
  }
}
