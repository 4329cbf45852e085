package dev.hawser.internal.base;

import static java.util.Objects.requireNonNullElse;

import dev.hawser.api.CallInfo;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.Timeouts;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The deadlines of a call. The hard one always runs. The idle one, which progress pushes back, and
 * the ordinary request timeout stand still while the host's user is being asked. Safe for any
 * thread.
 */
public final class CallClock {
  private final ServerScope scope;
  private final Stopwatch working;
  private final Duration total;
  private final @Nullable Duration idle;
  private final long startedAt;
  private final long hardDeadline;

  // On the stopwatch.
  private final long ordinaryDeadline;
  private volatile long idleDeadline = Long.MAX_VALUE;

  public CallClock(CallInfo spec, ServerScope scope) {
    this.scope = scope;
    Timeouts timeouts = scope.timeouts();
    boolean tool = spec.method().equals("tools/call");
    boolean ordinary = !tool && spec.options().timeout().isEmpty();
    working = new Stopwatch(scope.pausable()::nanoTime);
    total = spec.options().timeout().orElse(tool ? timeouts.toolTotal() : timeouts.request());
    idle = spec.options().idleTimeout().orElse(tool ? timeouts.toolIdle() : null);
    startedAt = scope.scheduler().nanoTime();
    hardDeadline = startedAt + total.toNanos() + (ordinary ? timeouts.user().toNanos() : 0);
    ordinaryDeadline = ordinary ? working.nanoTime() + total.toNanos() : Long.MAX_VALUE;
    progressed();
  }

  public Duration elapsed() {
    return Duration.ofNanos(scope.scheduler().nanoTime() - startedAt);
  }

  public Duration idleLimit() {
    return requireNonNullElse(idle, total);
  }

  public void progressed() {
    if (idle != null) {
      idleDeadline = working.nanoTime() + idle.toNanos();
    }
  }

  public void pauseUntil(CompletableFuture<?> wait) {
    working.pauseUntil(wait);
  }

  /** Returns the nearest deadline, on the scheduler's own clock. */
  public long deadline() {
    long soft = Math.min(ordinaryDeadline, idleDeadline);
    return soft == Long.MAX_VALUE
        ? hardDeadline
        : Math.min(hardDeadline, scope.pausable().toReal(soft, working));
  }

  /** Returns when the call ends at the latest, whatever stands still. */
  public long hardDeadline() {
    return hardDeadline;
  }

  public Duration timeLeft() {
    return Duration.ofNanos(deadline() - scope.scheduler().nanoTime());
  }

  public boolean isOverdue() {
    return deadline() <= scope.scheduler().nanoTime();
  }

  public McpException timeout(String call) {
    Faults faults = scope.faults();
    return idle != null
            && idleDeadline < ordinaryDeadline
            && scope.scheduler().nanoTime() < hardDeadline
        ? faults.error(ErrorCode.IDLE_TIMEOUT, call + " made no progress for " + Faults.text(idle))
        : faults.error(ErrorCode.TIMEOUT, call + " did not finish within " + Faults.text(total));
  }
}
