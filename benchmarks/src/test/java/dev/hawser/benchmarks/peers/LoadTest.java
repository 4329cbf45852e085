package dev.hawser.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.benchmarks.server.Texts;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAnswerToAnotherCallIsAFailure(boolean async) throws InterruptedException {
    Round round =
        new Load(answering(tag -> Texts.of(tag + 1, 100)), 100, 1).run(Duration.ZERO, async);

    assertThat(round.failed()).isPositive();
    assertThat(round.callsPerSecond()).isZero();
  }

  @Test
  void aCallThatThrowsIsAFailure() throws InterruptedException {
    Round round =
        new Load(
                answering(
                    tag -> {
                      throw new IllegalStateException();
                    }),
                100,
                2)
            .run(Duration.ZERO, false);

    assertThat(round.failed()).isGreaterThanOrEqualTo(2);
    assertThat(round.answered()).isZero();
  }

  private static Driver.Session answering(IntFunction<String> answer) {
    return new Driver.Session() {
      @Override
      public Driver.Call prepare(int tag, int size) {
        return new Driver.Call() {
          @Override
          public String make() {
            return answer.apply(tag);
          }

          @Override
          public void start(BiConsumer<String, Throwable> done) {
            CompletableFuture.supplyAsync(this::make).whenComplete(done);
          }
        };
      }

      @Override
      public void close() {}
    };
  }
}
