package dev.hawser.internal.base;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Lets a thread that reads many messages wake a callback thread once for several of them. One that
 * is woken for each takes the reader's core, runs one task and sleeps again. Only the waking is put
 * off: the tasks are queued at once, and any thread that is running takes them. For one thread.
 */
public final class WakeBatch {
  /** With more, a second core would stand idle for too long. */
  static final int MAX_TASKS = 32;

  private static final ThreadLocal<@Nullable WakeBatch> CURRENT = new ThreadLocal<>();

  private final Executor afterStep;
  private @Nullable ThreadPool owed;
  private int tasks;
  private boolean flushDue;

  /**
   * Makes a batch.
   *
   * @param afterStep runs a task on this thread, at once or when it has read all that is ready
   */
  public WakeBatch(Executor afterStep) {
    this.afterStep = afterStep;
  }

  /** Returns a view of a pool whose tasks join the batch of the thread that submits them. */
  public static Executor joining(ThreadPool pool) {
    return task -> {
      WakeBatch batch = CURRENT.get();
      if (batch != null && batch.join(pool)) {
        pool.enqueue(task);
      } else {
        pool.execute(task);
      }
    };
  }

  /**
   * Wakes what this thread's batch owes, if it has one. For code that might block within a step.
   */
  public static void beforeBlocking() {
    WakeBatch batch = CURRENT.get();
    if (batch != null) {
      batch.wake();
    }
  }

  /** Runs a step of reading, which must not wait for a task that it submits. */
  public void run(Runnable step) {
    WakeBatch outer = CURRENT.get();
    CURRENT.set(this);
    try {
      step.run();
    } finally {
      CURRENT.set(outer);
      if (owed != null && !flushDue) {
        flushLater();
      }
    }
  }

  private boolean join(ThreadPool pool) {
    if (owed != null && owed != pool) {
      return false;
    }
    tasks = (tasks + 1) % MAX_TASKS;
    owed = tasks == 0 ? null : pool;
    return owed != null;
  }

  private void flushLater() {
    flushDue = true;
    try {
      afterStep.execute(this::flush);
    } catch (RejectedExecutionException closed) {
      flush();
    }
  }

  private void flush() {
    flushDue = false;
    wake();
  }

  private void wake() {
    ThreadPool pool = owed;
    owed = null;
    tasks = 0;
    if (pool != null) {
      pool.signal();
    }
  }
}
