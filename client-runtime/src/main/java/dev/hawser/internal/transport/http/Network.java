package dev.hawser.internal.transport.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The client's Vert.x: the host's, or one of its own that starts when a transport first needs it.
 * Safe for any thread.
 */
public final class Network {
  private final boolean lent;

  @GuardedBy("this")
  private @Nullable Vertx vertx;

  @GuardedBy("this")
  private Runnable closeLeftovers = () -> {};

  @GuardedBy("this")
  private boolean closed;

  public Network(@Nullable Vertx hostVertx) {
    lent = hostVertx != null;
    vertx = hostVertx;
  }

  /**
   * Returns whether the calling thread is an event loop of any Vert.x, without loading Vert.x to
   * find out.
   */
  public static boolean isEventLoop() {
    return Thread.currentThread().getClass().getName().startsWith("io.vertx.")
        && Context.isOnEventLoopThread();
  }

  boolean isLent() {
    return lent;
  }

  /**
   * Returns an event loop. It must not be called on a thread of Vert.x, whose own context it would
   * return.
   */
  public Context eventLoop() {
    return start().getOrCreateContext();
  }

  /** Starts Vert.x, which takes a while the first time. */
  public synchronized Vertx start() {
    if (closed && vertx == null) {
      // An attempt that has been given up may get here late, and nobody would close what it starts.
      throw McpException.builder(ErrorCode.CLOSED, "The client was closed").build();
    }
    if (vertx == null) {
      Sockets sockets = new Sockets();
      closeLeftovers = sockets::closeAll;
      vertx = sockets.startVertx();
    }
    return vertx;
  }

  public synchronized CompletableFuture<Void> close() {
    closed = true;
    return vertx == null || lent
        ? completedFuture(null)
        : vertx.close().toCompletionStage().toCompletableFuture().thenRun(closeLeftovers);
  }
}
