package dev.hawser.internal.base;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Real time, with one timer thread. After {@link #close} it runs nothing. */
public final class SystemScheduler implements Scheduler {
  /** Shared, so that the ages in a discovery cache mean the same to every client. */
  private static final long ORIGIN = System.nanoTime();

  private final DaemonThreads threads = new DaemonThreads("hawser-timer");
  private final ScheduledThreadPoolExecutor timers =
      new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());

  public SystemScheduler() {
    timers.setRemoveOnCancelPolicy(true);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime() - ORIGIN;
  }

  @Override
  public long epochMillis() {
    return System.currentTimeMillis();
  }

  @Override
  public Timer schedule(Duration delay, Runnable task) {
    ScheduledFuture<?> scheduled = timers.schedule(task, delay.toNanos(), NANOSECONDS);
    return () -> scheduled.cancel(false);
  }

  public void close(Duration patience) {
    timers.shutdownNow();
    threads.join(patience);
  }
}
