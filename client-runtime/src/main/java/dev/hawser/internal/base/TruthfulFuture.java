package dev.hawser.internal.base;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future for users, whose cancellation has the failure as its cause on every JDK. */
public abstract class TruthfulFuture<T> extends CompletableFuture<T> {
  @Override
  public T join() {
    try {
      return super.join();
    } catch (CancellationException e) {
      throw original(e);
    }
  }

  @Override
  public T getNow(T valueIfAbsent) {
    try {
      return super.getNow(valueIfAbsent);
    } catch (CancellationException e) {
      throw original(e);
    }
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    try {
      return super.get();
    } catch (CancellationException e) {
      throw original(e);
    }
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    try {
      return super.get(timeout, unit);
    } catch (CancellationException e) {
      throw original(e);
    }
  }

  /**
   * Newer JDKs wrap a cancellation in another, which would hide the cause that tells the delivery.
   */
  private static CancellationException original(CancellationException thrown) {
    return thrown.getCause() instanceof CancellationException inner ? inner : thrown;
  }
}
