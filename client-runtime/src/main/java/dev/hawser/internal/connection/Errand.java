package dev.hawser.internal.connection;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.ServerScope;
import java.util.function.BiConsumer;

/** An operation that sends nothing itself, but has the control queue see to something. */
final class Errand<T> extends Operation<T> {
  private final ServerScope scope;
  private final String purpose;
  private final BiConsumer<Errand<T>, Attempt> task;
  private final long deadline;
  private final long latest;

  private Errand(ServerScope scope, String purpose, BiConsumer<Errand<T>, Attempt> task) {
    this.scope = scope;
    this.purpose = purpose;
    this.task = task;
    latest =
        scope.scheduler().nanoTime()
            + scope.timeouts().request().plus(scope.timeouts().user()).toNanos();
    deadline = scope.patient().nanoTime() + scope.timeouts().request().toNanos();
  }

  /**
   * Starts an errand. The task runs on the control queue once the connection is READY, and sees to
   * the outcome.
   */
  static <T> Errand<T> start(
      ServerScope scope, CallGate gate, String purpose, BiConsumer<Errand<T>, Attempt> task) {
    Errand<T> errand = new Errand<>(scope, purpose, task);
    errand.outcome.whenComplete((value, failure) -> gate.leave(errand));
    gate.enter(errand);
    return errand;
  }

  @Override
  long deadline() {
    return Math.min(latest, scope.patient().toReal(deadline - scope.patient().nanoTime(), false));
  }

  @Override
  McpException overdue() {
    return scope
        .faults()
        .of(
            ErrorCode.TIMEOUT,
            purpose + " took longer than " + Faults.text(scope.timeouts().request()))
        .build();
  }

  @Override
  void dispatch(Attempt ready) {
    scope
        .control()
        .execute(
            () -> {
              try {
                if (!outcome.isDone()) {
                  task.accept(this, ready);
                }
              } catch (McpException e) {
                abort(e);
              }
            });
  }
}
