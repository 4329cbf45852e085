package dev.hawser.internal.connection;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.TruthfulFuture;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The future that a user holds. It completes on the callback executor, and ending it early cancels
 * the work behind it.
 */
final class UserFuture<T> extends TruthfulFuture<T> {
  private final Pending<T> source;
  private final Faults faults;

  private UserFuture(Pending<T> source, Faults faults) {
    this.source = source;
    this.faults = faults;
  }

  static <T> UserFuture<T> of(Pending<T> source, Faults faults, Executor callbacks) {
    UserFuture<T> future = new UserFuture<>(source, faults);
    // Nobody can have attached code to it yet, so an outcome that is known needs no other thread.
    Executor completer = source.outcome.isDone() ? Runnable::run : callbacks;
    source.outcome.whenComplete(
        (value, error) -> {
          try {
            completer.execute(() -> future.settle(value, error));
          } catch (RejectedExecutionException e) {
            future.settle(value, error);
          }
        });
    return future;
  }

  private void settle(T value, @Nullable Throwable error) {
    McpException failure = error == null ? null : faults.unwrap(error);
    if (failure == null) {
      super.complete(value);
    } else if (failure.code() == ErrorCode.CANCELLED) {
      super.completeExceptionally(
          new CancellationException(failure.getMessage()).initCause(failure));
    } else {
      super.completeExceptionally(failure);
    }
  }

  /** Returns false if the call had already settled; the future then completes with that outcome. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    abortSource();
    source.outcome.whenComplete(this::settle);
    return isCancelled();
  }

  /** This is how {@code orTimeout} ends a future. */
  @Override
  public boolean completeExceptionally(Throwable error) {
    boolean completed = super.completeExceptionally(error);
    abortSource();
    return completed;
  }

  /** This is how {@code completeOnTimeout} ends a future. */
  @Override
  public boolean complete(T value) {
    boolean completed = super.complete(value);
    abortSource();
    return completed;
  }

  private void abortSource() {
    source.abort(faults.of(ErrorCode.CANCELLED, "the call was cancelled").build());
  }
}
