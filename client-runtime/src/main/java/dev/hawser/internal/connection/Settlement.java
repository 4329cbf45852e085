package dev.hawser.internal.connection;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.model.Progress;
import dev.hawser.lifecycle.internal.Scheduler;
import dev.hawser.lifecycle.internal.store.StoredCall;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The end of one call: its record in the lifecycle is closed, its progress is let through, and only
 * then is its outcome delivered. Safe for any thread.
 */
final class Settlement<T> {
  /** How long a result waits for the call's own progress to be delivered first. */
  private static final Duration PROGRESS_GRACE = Duration.ofMillis(250);

  private final Operation<T> call;
  private final CallContext context;
  private volatile boolean progressQueued;

  Settlement(Operation<T> call, CallContext context) {
    this.call = call;
    this.context = context;
  }

  void queueProgress(Consumer<Progress> listener, JsonObject notification) {
    progressQueued = true;
    context
        .events()
        .offerLatest(
            this, JsonValues.weigh(notification), () -> listener.accept(Progress.of(notification)));
  }

  /** Delivers a known outcome, once the store has it. */
  void settle(@Nullable StoredCall record, @Nullable T value, @Nullable McpException failure) {
    if (record == null) {
      afterProgress(value, failure);
      return;
    }
    whenDone(
        context.register().close(record),
        error -> {
          if (error != null && error.code() == ErrorCode.FENCED) {
            deliver(
                null,
                error.toBuilder()
                    .delivery(failure == null ? Delivery.ANSWERED : failure.delivery())
                    .build());
          } else {
            // A settlement that the store missed is committed in the background.
            afterProgress(value, failure);
          }
        });
  }

  /** Delivers an outcome now. Only the first counts. */
  void deliver(@Nullable T value, @Nullable McpException failure) {
    context.gate().leave(call);
    if (failure == null) {
      call.outcome.complete(value);
    } else {
      call.outcome.completeExceptionally(failure);
    }
  }

  void whenDone(CompletableFuture<Void> step, Consumer<@Nullable McpException> next) {
    if (step.isDone() && !step.isCompletedExceptionally()) {
      next.accept(null);
    } else {
      step.whenComplete(
          (done, error) ->
              next.accept(error == null ? null : context.scope().faults().unwrap(error)));
    }
  }

  private void afterProgress(@Nullable T value, @Nullable McpException failure) {
    if (progressQueued) {
      Runnable delivery = () -> deliver(value, failure);
      Scheduler.Timer patience = context.scope().scheduler().schedule(PROGRESS_GRACE, delivery);
      call.outcome.whenComplete((delivered, failed) -> patience.cancel());
      context.events().offerLatest(call.outcome, 0, delivery);
    } else {
      deliver(value, failure);
    }
  }
}
