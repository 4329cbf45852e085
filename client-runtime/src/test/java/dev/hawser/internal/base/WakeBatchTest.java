package dev.hawser.internal.base;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.fixture.Checks;
import dev.hawser.fixture.LeakCheck;
import dev.hawser.lifecycle.internal.VirtualTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LeakCheck.class)
class WakeBatchTest {
  private final AtomicInteger threadsMade = new AtomicInteger();
  private final AtomicInteger ran = new AtomicInteger();
  private final ThreadPool pool =
      new ThreadPool(
          task -> {
            threadsMade.incrementAndGet();
            return ThreadPool.daemons("batched").newThread(task);
          },
          8,
          new VirtualTime());
  private final Executor callbacks = WakeBatch.joining(pool);
  private final List<Runnable> loop = new ArrayList<>();

  @AfterEach
  void close() {
    pool.close(Checks.PATIENCE);
  }

  @Test
  void theStepsOfOneTurnOfALoopShareOneWake() {
    WakeBatch batch = new WakeBatch(loop::add);
    batch.run(() -> submit(2));
    batch.run(() -> submit(3));
    assertThat(threadsMade).hasValue(0);

    assertThat(loop).hasSize(1);
    loop.get(0).run();

    eventually(() -> assertThat(ran).hasValue(5));
  }

  @Test
  void aFullBatchDoesNotWaitForItsEnd() {
    new WakeBatch(loop::add).run(() -> submit(WakeBatch.MAX_TASKS));

    eventually(() -> assertThat(ran).hasValue(WakeBatch.MAX_TASKS));
  }

  @Test
  void aReaderThatIsStuckHoldsUpNoOtherThreadsTask() {
    new WakeBatch(loop::add)
        .run(
            () -> {
              submit(1);
              CompletableFuture.runAsync(() -> submit(1), task -> new Thread(task).start()).join();
              eventually(() -> assertThat(ran).hasValue(2));
            });
  }

  @Test
  void tasksRunAlthoughTheStepThrowsAndTheLoopHasStopped() {
    WakeBatch batch =
        new WakeBatch(
            task -> {
              throw new RejectedExecutionException();
            });

    assertThatThrownBy(
            () ->
                batch.run(
                    () -> {
                      submit(1);
                      throw new IllegalStateException("expected");
                    }))
        .hasMessage("expected");

    eventually(() -> assertThat(ran).hasValue(1));
  }

  @Test
  void aTaskAfterTheStepIsNotPartOfIt() {
    new WakeBatch(loop::add).run(() -> {});
    submit(1);

    eventually(() -> assertThat(ran).hasValue(1));
  }

  private void submit(int tasks) {
    for (int i = 0; i < tasks; i++) {
      callbacks.execute(ran::incrementAndGet);
    }
  }
}
