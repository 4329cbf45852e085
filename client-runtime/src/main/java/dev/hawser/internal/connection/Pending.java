package dev.hawser.internal.connection;

import dev.hawser.api.McpException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Something that a user waits for. Its outcome completes on any thread, and fails only with an
 * {@link McpException}.
 */
class Pending<T> {
  final CompletableFuture<T> outcome = new CompletableFuture<>();

  /** Ends it now, and returns the cause with its true delivery; or null if it had already ended. */
  @Nullable McpException abort(McpException cause) {
    return outcome.completeExceptionally(cause) ? cause : null;
  }
}
