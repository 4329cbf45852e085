package dev.hawser.internal.connection;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The two deadlines of a call: one for the whole of it, and one that progress pushes back. Safe for
 * any thread.
 */
final class CallClock {
  private final Scheduler clock;
  private final Duration total;
  private final @Nullable Duration idle;
  private final long totalDeadline;
  private volatile long idleDeadline = Long.MAX_VALUE;

  CallClock(CallSpec<?> spec, ServerScope scope) {
    boolean tool = spec.kind() == CallSpec.Kind.TOOL;
    clock = scope.scheduler();
    total =
        spec.options()
            .timeout()
            .orElse(tool ? scope.timeouts().toolTotal() : scope.timeouts().request());
    idle = spec.options().idleTimeout().orElse(tool ? scope.timeouts().toolIdle() : null);
    long now = clock.nanoTime();
    totalDeadline = now + total.toNanos();
    if (idle != null) {
      idleDeadline = now + idle.toNanos();
    }
  }

  boolean hasIdleLimit() {
    return idle != null;
  }

  void progressed() {
    if (idle != null) {
      idleDeadline = clock.nanoTime() + idle.toNanos();
    }
  }

  long deadline() {
    return Math.min(totalDeadline, idleDeadline);
  }

  Duration timeLeft() {
    return Duration.ofNanos(deadline() - clock.nanoTime());
  }

  McpException overdue(String call, Faults faults) {
    return idle != null && idleDeadline < totalDeadline && clock.nanoTime() < totalDeadline
        ? faults
            .of(ErrorCode.IDLE_TIMEOUT, call + " made no progress for " + Faults.text(idle))
            .build()
        : faults
            .of(ErrorCode.TIMEOUT, call + " did not finish within " + Faults.text(total))
            .build();
  }
}
