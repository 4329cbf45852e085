package dev.hawser.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.transport.net.Network;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** How a user's thread waits. */
public final class Blocking {
  private Blocking() {}

  /** Refuses to block an event loop, which may be the very thread that would bring the answer. */
  public static void requireBlockingAllowed(String instead) {
    if (Network.isEventLoop()) {
      throw new IllegalStateException(
          "A Vert.x event loop must not block. Use " + instead + " instead");
    }
  }

  /** Waits until one of the host's orders shows in the phase, except on an event loop. */
  public static void awaitOrder(CompletableFuture<Void> order) {
    if (!Network.isEventLoop()) {
      order.join();
    }
  }

  /** Waits for a future of the client's. An interrupt cancels it, and stays set. */
  public static <T extends @Nullable Object> T await(CompletableFuture<T> future) {
    try {
      try {
        return future.get();
      } catch (InterruptedException e) {
        future.cancel(true);
        Thread.currentThread().interrupt();
        return future.join();
      }
    } catch (ExecutionException | CompletionException | CancellationException e) {
      Throwable cause =
          e.getCause() instanceof CancellationException wrapped ? wrapped.getCause() : e.getCause();
      throw cause instanceof McpException failure
          ? failure.toBuilder().build()
          : cause instanceof RuntimeException mistake
              ? mistake
              : McpException.builder(ErrorCode.CANCELLED, "The waiting thread was interrupted")
                  .build();
    }
  }

  /** Waits, woken directly by the thread that settles. An interrupt cancels, and stays set. */
  static <T> T await(Pending<T> pending, Faults faults) {
    try {
      return pending.outcome.get();
    } catch (ExecutionException e) {
      throw thrownHere(requireNonNull(e.getCause()), faults);
    } catch (InterruptedException e) {
      pending.abort(faults.of(ErrorCode.CANCELLED, "the waiting thread was interrupted").build());
      Thread.currentThread().interrupt();
      try {
        return pending.outcome.join();
      } catch (CompletionException ended) {
        throw thrownHere(ended, faults);
      }
    }
  }

  /** Copies a failure, so that its stack trace is the caller's and not an I/O thread's. */
  private static McpException thrownHere(Throwable failure, Faults faults) {
    return faults.unwrap(failure).toBuilder().build();
  }
}
