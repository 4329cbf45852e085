package dev.hawser.lifecycle.internal;

import java.time.Duration;

/** The one source of time, so that tests can supply a virtual one. */
public interface Scheduler {
  /**
   * Returns nanoseconds since an origin in the recent past. It never goes back, and is never
   * negative.
   */
  long nanoTime();

  /** Returns the wall-clock time, for what is stored. */
  long epochMillis();

  /** Runs a short task that does not block, after a delay. */
  Timer schedule(Duration delay, Runnable task);

  /** A scheduled task. */
  @FunctionalInterface
  interface Timer {
    /** Stands for no task. */
    Timer NONE = () -> {};

    /** Keeps the task from running, unless it has begun. */
    void cancel();
  }
}
