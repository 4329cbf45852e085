package dev.hawser.api;

import java.time.Instant;
import java.util.Optional;

/** A tool call or raw request with no known outcome. Its arguments are never kept. */
public interface OpenCall {
  /** Returns an id that is unique within the lifecycle record. */
  String id();

  /** Returns the JSON-RPC method, such as {@code tools/call}. */
  String method();

  /** Returns the tool's name, for a tool call. */
  Optional<String> tool();

  /** Returns the caller's {@linkplain CallOptions.Builder#key key}. */
  Optional<String> key();

  /** Returns when it was registered. */
  Instant startedAt();

  /**
   * Returns the id of the server's task, with which {@link McpConnection#resumeTask} gets the
   * result.
   */
  Optional<String> taskId();
}
