package dev.hawser.internal.base;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A pool for tasks that are mostly short but may block. A burst queues behind two threads; only
 * when the queue stops moving does the pool grow, so a blocked task cannot hold up the rest.
 */
public final class ElasticPool implements Executor {
  private static final int USUAL_THREADS = 2;
  private static final int MOST_THREADS = 512;
  private static final Duration STALL = Duration.ofMillis(20);

  private final DaemonThreads threads;
  private final Scheduler scheduler;
  private final ThreadPoolExecutor pool;
  private final AtomicBoolean watching = new AtomicBoolean();

  @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // It grows by raising its core size.
  public ElasticPool(String name, Scheduler scheduler) {
    this.scheduler = scheduler;
    threads = new DaemonThreads(name);
    pool =
        new ThreadPoolExecutor(
            USUAL_THREADS, MOST_THREADS, 10, SECONDS, new LinkedBlockingQueue<>(), threads);
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(task);
    watchIfQueued();
  }

  private void watchIfQueued() {
    if (!pool.getQueue().isEmpty() && !watching.get() && watching.compareAndSet(false, true)) {
      Runnable head = pool.getQueue().peek();
      long completed = pool.getCompletedTaskCount();
      scheduler.schedule(
          STALL,
          () ->
              check(
                  head != null
                      && pool.getQueue().peek() == head
                      && pool.getCompletedTaskCount() == completed));
    }
  }

  private void check(boolean stalled) {
    int size = pool.getPoolSize();
    pool.setCorePoolSize(
        stalled
            ? Math.min(MOST_THREADS, Math.max(USUAL_THREADS, size + 1 + size / 2))
            : USUAL_THREADS);
    watching.set(false);
    watchIfQueued();
  }

  /** Lets the queued tasks run, and waits a little for them. */
  public void close(Duration patience) {
    pool.shutdown();
    threads.join(patience);
  }
}
