package dev.hawser.internal.connection;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.ToolTask;
import dev.hawser.api.model.Task;
import dev.hawser.api.model.ToolResult;
import dev.hawser.internal.base.Faults;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The host's hold on a call that the server has taken on. */
final class TaskHandle implements ToolTask {
  private final HostCall<ToolResult> call;
  private final Faults faults;
  private final CompletableFuture<ToolResult> result;

  private TaskHandle(HostCall<ToolResult> call, Faults faults, Executor callbacks) {
    this.call = call;
    this.faults = faults;
    result = UserFuture.of(call, faults, callbacks);
  }

  /** Waits for a call to get its task or its result. Ending the wait ends the call. */
  static Pending<ToolTask> await(HostCall<ToolResult> call, Faults faults, Executor callbacks) {
    Pending<ToolTask> wait =
        new Pending<>() {
          @Override
          @Nullable McpException abort(McpException cause) {
            return outcome.isDone() ? null : call.abort(cause);
          }
        };
    TaskHandle handle = new TaskHandle(call, faults, callbacks);
    call.taskStored.thenRun(() -> wait.outcome.complete(handle));
    call.outcome.whenComplete(
        (value, failure) -> {
          if (failure == null || call.taskStored.isDone()) {
            wait.outcome.complete(handle);
          } else {
            wait.outcome.completeExceptionally(failure);
          }
        });
    return wait;
  }

  @Override
  public Optional<Task> status() {
    return call.taskStatus();
  }

  @Override
  public CompletableFuture<ToolResult> result() {
    return result;
  }

  @Override
  public void cancel() {
    result.cancel(true);
  }

  @Override
  public void detach() {
    call.detach(
        faults
            .of(ErrorCode.CANCELLED, "the call was detached from its task, which runs on")
            .build());
  }
}
