package dev.hawser.internal.connection;

import dev.hawser.api.McpException;
import dev.hawser.api.model.Task;
import dev.hawser.internal.base.Faults;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One of the host's calls, which the server may make a task of. */
abstract class HostCall<T> extends Operation<T> {
  /** Completes when the call has a task, and the store has had its chance to keep the id. */
  final CompletableFuture<Void> taskStored = new CompletableFuture<>();

  final CallSpec<T> spec;
  final CallContext context;
  final CallClock clock;

  HostCall(CallSpec<T> spec, CallContext context) {
    this.spec = spec;
    this.context = context;
    clock = new CallClock(spec, context.scope());
  }

  @Override
  final long deadline() {
    return clock.deadline();
  }

  @Override
  final McpException overdue() {
    return clock.overdue(spec.describe(faults()), faults());
  }

  final Faults faults() {
    return context.scope().faults();
  }

  abstract Optional<Task> taskStatus();

  /** Ends the call, and leaves its task running for someone to resume. */
  abstract void detach(McpException cause);

  /** Returns the id of its last request, or 0. */
  abstract long requestId();
}
