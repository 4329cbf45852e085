package dev.hawser.internal.connection;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.PhaseChange;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Those who wait for a phase. Confined to the control queue, except where noted. */
final class PhaseWaits {
  private final ServerScope scope;
  private final Map<Pending<Void>, Phase> waiting = new ConcurrentHashMap<>();
  private Phase phase = Phase.IDLE;

  /** Why no phase will follow without the host's help. */
  private @Nullable McpException deadEnd;

  PhaseWaits(ServerScope scope) {
    this.scope = scope;
  }

  /**
   * For any thread. It joins the control queue behind the host's earlier orders, and so never sees
   * a phase from before them.
   */
  Pending<Void> await(Phase wanted, Duration timeout) {
    Pending<Void> wait = new Pending<>();
    scope
        .control()
        .execute(
            () -> {
              waiting.put(wait, wanted);
              Scheduler.Timer deadline =
                  scope.later(
                      timeout,
                      () ->
                          wait.abort(
                              scope
                                  .faults()
                                  .of(
                                      ErrorCode.TIMEOUT,
                                      "it was "
                                          + phase
                                          + " and not "
                                          + wanted
                                          + " after "
                                          + Faults.text(timeout))
                                  .build()));
              wait.outcome.whenComplete(
                  (reached, failure) -> {
                    deadline.cancel();
                    waiting.remove(wait);
                  });
              settle(wait, wanted);
            });
    return wait;
  }

  void entered(PhaseChange change) {
    phase = change.to();
    deadEnd = phase == Phase.FAILED ? change.cause().orElse(null) : null;
    waiting.forEach(this::settle);
  }

  void closed(McpException cause) {
    deadEnd = cause;
    waiting.forEach(this::settle);
  }

  private void settle(Pending<Void> wait, Phase wanted) {
    if (phase == wanted) {
      wait.outcome.complete(null);
    } else if (deadEnd != null) {
      wait.abort(deadEnd);
    }
  }
}
