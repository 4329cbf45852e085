package dev.hawser.internal.base;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Daemon threads for tasks that are mostly short but may block. Safe for any thread.
 *
 * <p>While a task is queued and the pool is below its limit, one thread is always on its way to the
 * queue. So a task never waits behind one that blocks, and yet a burst of short tasks is drained by
 * the threads that are running before many more have woken. The JDK's pools do one or the other.
 */
public final class ThreadPool implements Executor {
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(2);
  private static final Duration RETRY = Duration.ofMillis(50);

  private final ThreadFactory factory;
  private final int maxThreads;
  private final Scheduler timer;
  private final long keepAliveNanos;

  @GuardedBy("this")
  private final Deque<Runnable> queue = new ArrayDeque<>();

  @GuardedBy("this")
  private final Set<Thread> threads = new HashSet<>();

  /** The latest first, so that the threads which are not needed expire. */
  @GuardedBy("this")
  private final Deque<Thread> idle = new ArrayDeque<>();

  /** The thread that is on its way to the queue. */
  @GuardedBy("this")
  private @Nullable Thread called;

  @GuardedBy("this")
  private boolean retryDue;

  private volatile boolean closed;

  /**
   * Makes a pool that has no thread yet.
   *
   * @param timer tries again when no thread can be started, so it must not need this pool
   */
  public ThreadPool(ThreadFactory factory, int maxThreads, Scheduler timer) {
    this(factory, maxThreads, timer, KEEP_ALIVE.toNanos());
  }

  private ThreadPool(ThreadFactory factory, int maxThreads, Scheduler timer, long keepAliveNanos) {
    this.keepAliveNanos = keepAliveNanos;
    this.factory = factory;
    this.maxThreads = maxThreads;
    this.timer = timer;
  }

  /** Makes a pool whose threads, once started, last until it is closed. */
  public static ThreadPool lasting(ThreadFactory factory, int maxThreads, Scheduler timer) {
    return new ThreadPool(factory, maxThreads, timer, Long.MAX_VALUE / 2);
  }

  /** Returns a factory of numbered daemon threads. */
  public static ThreadFactory daemons(String name) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Queues a task. It never refuses one. */
  @Override
  public void execute(Runnable task) {
    Thread next;
    synchronized (this) {
      queue.add(task);
      next = callThread();
    }
    wake(next);
  }

  /** Queues a task, and wakes no thread for it until {@link #signal}. */
  synchronized void enqueue(Runnable task) {
    queue.add(task);
  }

  void signal() {
    Thread next;
    synchronized (this) {
      next = callThread();
    }
    wake(next);
  }

  /**
   * Makes each thread end as soon as it has nothing to do, and waits for that. It gives up on those
   * that the host's code holds.
   */
  public void close(Duration patience) {
    List<Thread> running;
    synchronized (this) {
      closed = true;
      idle.forEach(LockSupport::unpark);
      running = List.copyOf(threads);
    }
    join(running, patience);
  }

  /** Waits for threads to end, for a time in all. */
  public static void join(List<Thread> threads, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      for (Thread thread : threads) {
        if (thread != Thread.currentThread()) {
          NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the thread to {@link #wake}, if one more is needed. */
  @GuardedBy("this")
  private @Nullable Thread callThread() {
    if (called != null || queue.isEmpty()) {
      return null;
    }
    called = idle.poll();
    if (called == null && !retryDue && threads.size() < maxThreads) {
      called = factory.newThread(this::work);
      threads.add(called);
    }
    return called;
  }

  private void wake(@Nullable Thread thread) {
    if (thread == null || thread.getState() != Thread.State.NEW) {
      LockSupport.unpark(thread);
      return;
    }
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      synchronized (this) {
        threads.remove(thread);
        called = null;
        retryDue = true;
      }
      timer.schedule(RETRY, this::retry);
    }
  }

  private void retry() {
    synchronized (this) {
      retryDue = false;
    }
    signal();
  }

  private void work() {
    while (runNext()) {
      // An interrupt that was meant for one task must not reach the next.
      Thread.interrupted();
    }
  }

  /** Waits for a task and runs it. Returns false if this thread is to end. */
  private boolean runNext() {
    Thread self = Thread.currentThread();
    long expiry = 0;
    for (boolean parked = false; ; parked = true) {
      Runnable task;
      Thread next = null;
      synchronized (this) {
        if (called == self) {
          called = null;
        } else if (parked) {
          idle.removeLastOccurrence(self);
        }
        task = queue.poll();
        if (task != null) {
          next = callThread();
        } else if (closed || (parked && System.nanoTime() - expiry >= 0)) {
          threads.remove(self);
          return false;
        } else {
          idle.push(self);
        }
      }
      if (task != null) {
        wake(next);
        Log.ifThrown("A task", task);
        return true;
      }
      expiry = System.nanoTime() + keepAliveNanos;
      LockSupport.parkNanos(this, keepAliveNanos);
      Thread.interrupted();
    }
  }
}
