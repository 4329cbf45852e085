package dev.hawser.api;

import dev.hawser.api.model.Task;
import dev.hawser.api.model.ToolResult;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A tool call that the server has taken on. The client follows it, across reconnects, until it ends
 * or is detached. No method blocks.
 */
public interface ToolTask {
  /**
   * Returns the task as it was last polled; empty if the server answered outright and made none.
   */
  Optional<Task> status();

  /** Returns the final result. Cancelling the future is the same as {@link #cancel()}. */
  CompletableFuture<ToolResult> result();

  /** Ends the call, and asks the server to stop the task. */
  void cancel();

  /**
   * Ends the call as {@code CANCELLED}, but leaves the task running. The call joins the {@linkplain
   * LifecycleSnapshot#recoveredCalls() recovered calls}, and {@link McpConnection#resumeTask} picks
   * it up again.
   */
  void detach();
}
