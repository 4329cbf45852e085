package dev.hawser.internal.transport.stdio;

import static dev.hawser.fixture.Checks.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.McpException;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.LeakCheck;
import dev.hawser.internal.base.ThreadPool;
import dev.hawser.internal.base.WakeBatch;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.lifecycle.internal.VirtualTime;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LeakCheck.class)
class PipeWriterTest {
  @Test
  void aCompletionDoesNotWaitForAWriteThatHoldsItsReader() {
    ThreadPool pool = new ThreadPool(ThreadPool.daemons("callback"), 1, new VirtualTime());
    AtomicBoolean completed = new AtomicBoolean();
    ByteArrayOutputStream full =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            eventually(() -> assertThat(completed).isTrue());
          }
        };
    PipeWriter writer = new PipeWriter(full, pool, () -> {});

    new WakeBatch(Runnable::run)
        .run(
            () -> {
              WakeBatch.joining(pool).execute(() -> completed.set(true));
              writer.send(new Pong());
            });

    assertThat(full.toString(UTF_8)).isEqualTo("{}\n");
    pool.close(Checks.PATIENCE);
  }

  private static final class Pong extends Outbound {
    @Override
    public String method() {
      return "";
    }

    @Override
    public byte[] bytes() {
      return "{}".getBytes(UTF_8);
    }

    @Override
    public Lane lane() {
      return Lane.CONTROL;
    }

    @Override
    public void failed(McpException failure) {
      throw failure;
    }
  }
}
