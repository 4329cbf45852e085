package dev.hawser.benchmarks.peers;

import dev.hawser.benchmarks.server.Texts;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One round of calls in a closed loop, with every answer checked. Each lane has one call in flight,
 * and its own tag.
 */
final class Load {
  private final LongAdder answered = new LongAdder();
  private final LongAdder failed = new LongAdder();
  private final List<Lane> lanes = new ArrayList<>();
  private final CountDownLatch finished;
  private volatile boolean over;

  Load(Driver.Session session, int size, int inFlight) {
    for (int tag = 0; tag < inFlight; tag++) {
      lanes.add(new Lane(session.prepare(tag, size), Texts.of(tag, size)));
    }
    finished = new CountDownLatch(inFlight);
  }

  /** Runs until the time is up and the last call is answered; so every lane makes at least one. */
  Round run(Duration time, boolean async) throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    Map<Long, Long> before = allocatedByThread();
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long compiledBefore = compiler.getTotalCompilationTime();
    long start = System.nanoTime();
    for (Lane lane : lanes) {
      if (async) {
        lane.start();
      } else {
        threads.execute(lane::loop);
      }
    }
    Thread.sleep(time.toMillis());
    over = true;
    finished.await();
    long nanos = System.nanoTime() - start;
    Map<Long, Long> after = allocatedByThread();
    threads.shutdown();
    before.forEach((thread, bytes) -> after.computeIfPresent(thread, (same, now) -> now - bytes));
    return new Round(
        answered.sum(),
        failed.sum(),
        nanos,
        after.values().stream().mapToLong(Long::longValue).sum(),
        compiler.getTotalCompilationTime() - compiledBefore);
  }

  private static Map<Long, Long> allocatedByThread() {
    com.sun.management.ThreadMXBean threads =
        (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Map<Long, Long> allocated = new HashMap<>();
    for (long thread : threads.getAllThreadIds()) {
      allocated.put(thread, threads.getThreadAllocatedBytes(thread));
    }
    allocated.values().removeIf(bytes -> bytes < 0);
    return allocated;
  }

  private final class Lane implements BiConsumer<@Nullable String, @Nullable Throwable> {
    private final Driver.Call call;
    private final String expected;

    /** Keeps a call that completes before it returns from recursing. */
    private final AtomicInteger owed = new AtomicInteger();

    Lane(Driver.Call call, String expected) {
      this.call = call;
      this.expected = expected;
    }

    void loop() {
      do {
        try {
          check(call.make());
        } catch (RuntimeException e) {
          check(null);
        }
      } while (!over);
      finished.countDown();
    }

    void start() {
      if (owed.getAndIncrement() == 0) {
        do {
          call.start(this);
        } while (owed.decrementAndGet() > 0);
      }
    }

    @Override
    public void accept(@Nullable String text, @Nullable Throwable error) {
      check(text);
      if (over) {
        finished.countDown();
      } else {
        start();
      }
    }

    private void check(@Nullable String text) {
      (expected.equals(text) ? answered : failed).increment();
    }
  }
}
