package dev.hawser.internal.transport.http;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.base.WakeBatch;
import dev.hawser.internal.transport.Inbound;
import dev.hawser.internal.transport.Transport;
import dev.hawser.internal.transport.address.Endpoint;
import dev.hawser.internal.wire.MessageBudget;
import dev.hawser.lifecycle.internal.Scheduler;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the parts of one network transport share: its event loop, its server and its way in. */
public final class Link {
  private final Context loop;
  private final ServerScope scope;
  private final Access access;
  private final MessageBudget budget;
  private final WakeBatch batch;
  private @Nullable Inbound inbound;
  private volatile long lastHeard;
  private @Nullable Thread loopThread;

  /** Makes a link, on any thread but Vert.x's own. */
  public Link(Access access, ServerScope scope, Network network, MessageBudget budget) {
    this.budget = budget;
    this.access = access;
    this.scope = scope;
    loop = network.eventLoop();
    // The host's own loop may be held up by its code, which a completion must not wait for.
    batch =
        new WakeBatch(
            network.isLent() ? Runnable::run : task -> loop.runOnContext(nothing -> task.run()));
    heard();
  }

  /** Names the listener, before anything is dialled. */
  public void attach(Transport.Listener listener) {
    inbound = new Inbound(scope, budget, listener);
  }

  public Inbound inbound() {
    return requireNonNull(inbound, "the transport is not open");
  }

  public ServerScope scope() {
    return scope;
  }

  public Faults faults() {
    return scope.faults();
  }

  public Endpoint endpoint() {
    return access.endpoint();
  }

  Access access() {
    return access;
  }

  Dialer newDialer() {
    return access.newDialer(loop);
  }

  public boolean holdsCookies() {
    return !access.cookies().isEmpty();
  }

  public Vertx vertx() {
    return loop.owner();
  }

  /** Runs a task on the event loop, from any thread. */
  public void run(Runnable task) {
    try {
      loop.runOnContext(
          nothing -> {
            loopThread = Thread.currentThread();
            task.run();
          });
    } catch (RejectedExecutionException e) {
      inbound().listener().onLost(faults().error(ErrorCode.CLOSED, "Vert.x has been closed"));
    }
  }

  /** Runs a step that delivers messages, on the event loop. Its callbacks start together. */
  public void deliver(Runnable step) {
    checkEventLoop();
    batch.run(step);
  }

  /** Throws unless the caller is on the event loop. State that is confined to it calls this. */
  public void checkEventLoop() {
    if (loopThread != Thread.currentThread()) {
      throw new IllegalStateException("Called from outside the transport's event loop");
    }
  }

  /** Runs a task on the event loop after a delay. */
  public Scheduler.Timer later(Duration delay, Runnable task) {
    long id = vertx().setTimer(Math.max(1, delay.toMillis()), fired -> task.run());
    return () -> vertx().cancelTimer(id);
  }

  /**
   * Runs a teardown on the event loop, from any thread. The future completes even if that loop has
   * stopped.
   */
  public CompletableFuture<Void> tearDown(Supplier<Future<?>> teardown) {
    CompletableFuture<Void> done = new CompletableFuture<>();

    try {
      loop.runOnContext(nothing -> teardown.get().onComplete(ended -> done.complete(null)));
    } catch (RejectedExecutionException closed) {
      done.complete(null);
    }
    return scope.scheduler().within(scope.timeouts().stop().multipliedBy(2), done);
  }

  /** Stops reading a stream until there is room for its message. */
  public void pauseUntil(CompletableFuture<Void> room, ReadStream<?> stream, Runnable onResume) {
    stream.pause();
    room.thenRun(
        () ->
            run(
                () -> {
                  onResume.run();
                  stream.resume();
                }));
  }

  /** Notes a sign of life. */
  public void heard() {
    lastHeard = scope.scheduler().nanoTime();
  }

  /** Returns the time of the last sign of life, on any thread. */
  public long lastHeard() {
    return lastHeard;
  }

  int connectTimeoutMillis() {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1, scope.timeouts().connect().toMillis()));
  }

  /** Describes a connection that could not be made, so that nothing was sent. */
  McpException dialFailure(Throwable error) {
    return DialFailure.of(error, endpoint(), faults());
  }

  /** Describes a connection that broke after something may have been sent. */
  public McpException.Builder lost(String what) {
    return faults().of(ErrorCode.CONNECTION_LOST, what).delivery(Delivery.UNKNOWN);
  }
}
