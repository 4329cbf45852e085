package dev.hawser.api.model;

import java.util.Map;
import java.util.Optional;

/** A JSON-RPC error object. */
public final class RpcError extends JsonView {
  private RpcError(Map<String, ?> json) {
    super(json);
  }

  /** Views a copy of the given JSON object. */
  public static RpcError of(Map<String, ?> json) {
    return new RpcError(json);
  }

  /** Returns the error code, such as -32602 for invalid parameters; 0 if the server gave none. */
  public int code() {
    return (int) optionalLong(json.number("code")).orElse(0);
  }

  /** Returns the server's message. */
  public String message() {
    return textOrEmpty("message");
  }

  /** Returns the details, which may be any JSON value. */
  public Optional<Object> data() {
    return Optional.ofNullable(json.get("data"));
  }
}
