package dev.hawser.internal.hub;

import dev.hawser.internal.base.CallbackThreads;
import dev.hawser.internal.base.SystemScheduler;
import dev.hawser.internal.base.ThreadPool;
import dev.hawser.internal.base.WakeBatch;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Every thread of one client, but for those of Vert.x and the store. The manual has a table. */
final class ClientThreads {
  /** How long closing waits for a thread or a listener that the host's code holds up. */
  static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final int CORES = Math.max(4, Runtime.getRuntime().availableProcessors());

  private final SystemScheduler timer = new SystemScheduler();
  private final List<ThreadPool> pools = new ArrayList<>();

  /** For control queues and deadlines, which never block. */
  final Executor control = pool("hawser-control", CORES);

  /** For scanning processes, and reading files. */
  final Executor workers = pool("hawser-worker", CORES);

  /** For starting processes, some of which die with the thread that started them. */
  final Executor launchers =
      own(ThreadPool.lasting(ThreadPool.daemons("hawser-launcher"), 2, timer));

  /** For output schemas. They are a server's, so their cost must not hold up the workers. */
  final Executor checks = pool("hawser-check", CORES);

  /** For reading and writing pipes, which blocks for as long as a child likes. */
  final Executor pipes = pool("hawser-pipe", Integer.MAX_VALUE);

  /** Runs its tasks on the control threads. */
  final Scheduler scheduler = timer.on(control);

  /** Runs its tasks on the workers. */
  final Scheduler workerScheduler = timer.on(workers);

  final CallbackThreads callbacks;

  ClientThreads(@Nullable Executor hostExecutor) {
    callbacks =
        new CallbackThreads(
            WakeBatch.joining(pool("hawser-callback", Integer.MAX_VALUE)), hostExecutor, scheduler);
  }

  /** Runs a task that will {@link #close} the other threads, on one that then ends. */
  void runLast(Runnable task) {
    ThreadPool last = new ThreadPool(ThreadPool.daemons("hawser-close"), 1, timer);
    last.close(Duration.ZERO);
    last.execute(task);
  }

  void close() {
    pools.forEach(pool -> pool.close(PATIENCE));
    timer.close(PATIENCE);
  }

  private ThreadPool pool(String name, int maxThreads) {
    return own(new ThreadPool(ThreadPool.daemons(name), maxThreads, timer));
  }

  private ThreadPool own(ThreadPool pool) {
    pools.add(pool);
    return pool;
  }
}
