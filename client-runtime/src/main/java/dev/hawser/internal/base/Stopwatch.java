package dev.hawser.internal.base;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/** Time that stands still while anyone has paused it. Safe for any thread. */
public final class Stopwatch {
  /**
   * Immutable, so that the time is read without a lock.
   *
   * @param lost the length of the pauses that are over
   */
  private record State(int pauses, long pausedAt, long lost) {
    static final State NEW = new State(0, 0, 0);
  }

  private final LongSupplier source;
  private volatile State state = State.NEW;

  public Stopwatch(LongSupplier source) {
    this.source = source;
  }

  public long nanoTime() {
    State now = state;
    return (now.pauses() > 0 ? now.pausedAt() : source.getAsLong()) - now.lost();
  }

  public boolean isPaused() {
    return state.pauses() > 0;
  }

  /** Returns how far it is behind its source, not counting a pause that is under way. */
  public long lost() {
    return state.lost();
  }

  /** Stands still until the wait is over, however it ends. */
  public void pauseUntil(CompletableFuture<?> wait) {
    synchronized (this) {
      State now = state;
      state =
          new State(
              now.pauses() + 1, now.pauses() > 0 ? now.pausedAt() : source.getAsLong(), now.lost());
    }
    wait.whenComplete((value, failure) -> resume());
  }

  private synchronized void resume() {
    State now = state;
    state =
        now.pauses() > 1
            ? new State(now.pauses() - 1, now.pausedAt(), now.lost())
            : new State(0, 0, now.lost() + source.getAsLong() - now.pausedAt());
  }
}
