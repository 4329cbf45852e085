package dev.hawser.internal.base;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The scheduler of the deadlines that stand still while a connection waits for the host's user.
 * Safe for any thread.
 */
public final class PausableScheduler implements Scheduler {
  /** How often, at most, a deadline that stands still is looked at. */
  private static final Duration RECHECK = Duration.ofMillis(100);

  private final Scheduler real;
  private final Stopwatch time;

  public PausableScheduler(Scheduler real) {
    this.real = real;
    time = new Stopwatch(real::nanoTime);
  }

  public void pauseUntil(CompletableFuture<?> wait) {
    time.pauseUntil(wait);
  }

  public boolean isPaused() {
    return time.isPaused();
  }

  /**
   * Returns when a deadline must next be looked at, on the real clock.
   *
   * @param paused whether it stands still for a reason of its own
   */
  public long toReal(long nanosLeft, boolean paused) {
    return real.nanoTime() + stretch(nanosLeft, paused);
  }

  /** Returns the same for a deadline on a stopwatch that runs on this scheduler's time. */
  long toReal(long deadline, Stopwatch watch) {
    boolean paused = watch.isPaused();
    return paused || time.isPaused()
        ? toReal(deadline - watch.nanoTime(), paused)
        : deadline + watch.lost() + time.lost();
  }

  private long stretch(long nanosLeft, boolean paused) {
    return paused || time.isPaused() ? Math.max(nanosLeft, RECHECK.toNanos()) : nanosLeft;
  }

  @Override
  public long nanoTime() {
    return time.nanoTime();
  }

  @Override
  public long epochMillis() {
    return real.epochMillis();
  }

  @Override
  public Timer schedule(Duration delay, Runnable task) {
    Deadline deadline = new Deadline(nanoTime() + delay.toNanos(), task);
    deadline.arm(delay.toNanos());
    return deadline;
  }

  private final class Deadline implements Timer {
    private final long due;
    private final Runnable task;

    @GuardedBy("this")
    private Timer armed = Timer.NONE;

    @GuardedBy("this")
    private boolean cancelled;

    Deadline(long due, Runnable task) {
      this.due = due;
      this.task = task;
    }

    synchronized void arm(long nanos) {
      if (!cancelled) {
        armed = real.schedule(Duration.ofNanos(nanos), this::check);
      }
    }

    private void check() {
      long left = due - nanoTime();
      if (left <= 0) {
        task.run();
      } else {
        arm(stretch(left, false));
      }
    }

    @Override
    public synchronized void cancel() {
      cancelled = true;
      armed.cancel();
    }
  }
}
