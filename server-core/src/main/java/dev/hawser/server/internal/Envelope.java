package dev.hawser.server.internal;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One JSON-RPC message from a client.
 *
 * @param headers its HTTP headers, by lower-case name; empty on stdio
 */
public record Envelope(Map<String, Object> json, Map<String, String> headers) {
  /** Returns the method; an empty string for a reply. */
  public String method() {
    return json.get("method") instanceof String method ? method : "";
  }

  public @Nullable Object id() {
    return json.get("id");
  }

  public boolean isRequest() {
    return id() != null && !method().isEmpty();
  }

  public Map<String, Object> params() {
    return ServerJson.member(json, "params");
  }

  public Map<String, Object> meta() {
    return ServerJson.member(params(), "_meta");
  }

  /** Returns the revision that a request of the stateless era names; null for any other message. */
  public @Nullable String statelessRevision() {
    return meta().get("io.modelcontextprotocol/protocolVersion") instanceof String revision
        ? revision
        : null;
  }
}
