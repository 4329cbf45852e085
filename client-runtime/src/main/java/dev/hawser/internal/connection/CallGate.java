package dev.hawser.internal.connection;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.protocol.Session;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where calls enter a connection. It lets them straight through while it is READY, holds them while
 * it is not, refuses them when waiting is pointless, and ends those that are overdue. Safe for any
 * thread; it calls nothing under its lock.
 *
 * <p>The supervisor sets the state. The host's own orders take effect here first, on the host's
 * thread, so that no call gets in while they wait for the supervisor.
 */
final class CallGate {
  private static final long DISARMED = Long.MAX_VALUE;

  private final ServerScope scope;
  private final Set<Operation<?>> active = new LinkedHashSet<>();
  private final Set<Operation<?>> waiting = new LinkedHashSet<>();
  private final Set<Operation<?>> nested = new HashSet<>();
  private final Runnable onFirstUse;
  private @Nullable Attempt ready;
  private @Nullable McpException refusal;
  private @Nullable McpException lastFailure;
  private @Nullable McpException bar;
  private int restartsOrdered;

  /** One timer serves every call, so a call whose deadline is not the earliest costs it nothing. */
  private Scheduler.Timer timer = Scheduler.Timer.NONE;

  private long timerDue = DISARMED;

  /**
   * Makes a gate.
   *
   * @param onFirstUse starts a lazy connection, and otherwise does nothing
   */
  CallGate(ServerScope scope, Runnable onFirstUse) {
    this.onFirstUse = onFirstUse;
    this.scope = scope;
  }

  /** Admits a new operation, which must {@link #leave} when it ends. */
  void enter(Operation<?> operation) {
    onFirstUse.run();
    enter(operation, false);
  }

  /** Admits the real call of one that has been admitted already, and so counts only once. */
  void enterWithin(Operation<?> operation) {
    enter(operation, true);
  }

  private void enter(Operation<?> operation, boolean within) {
    boolean full;
    synchronized (this) {
      if (operation.outcome.isDone()) {
        return;
      }
      full = !within && active.size() - nested.size() >= scope.limits().maxPendingCalls();
      if (within) {
        nested.add(operation);
      }
      if (!full) {
        active.add(operation);
        armFor(operation.deadline());
      }
    }
    if (full) {
      operation.abort(
          scope
              .faults()
              .of(
                  ErrorCode.BACKPRESSURE,
                  "too many calls are pending: maxPendingCalls is "
                      + scope.limits().maxPendingCalls()
                      + ". Wait for some to finish")
              .build());
    } else {
      pass(operation);
    }
  }

  /** Dispatches an admitted operation, now or when the connection is READY. */
  void pass(Operation<?> operation) {
    Attempt through;
    McpException refused;
    synchronized (this) {
      if (!active.contains(operation)) {
        return;
      }
      refused = spares(operation, refusalNow()) ? null : refusalNow();
      through = restartsOrdered > 0 ? null : ready;
      if (refused == null && through == null) {
        waiting.add(operation);
      }
    }
    if (refused != null) {
      operation.abort(refused.toBuilder().delivery(Delivery.NOT_SENT).build());
    } else if (through != null) {
      operation.dispatch(through);
    }
  }

  synchronized void leave(Operation<?> operation) {
    active.remove(operation);
    nested.remove(operation);
    waiting.remove(operation);
  }

  /**
   * The host's order to refuse calls, which overrides the state. Returns false if the gate is
   * closed for good.
   */
  synchronized boolean bar(McpException cause) {
    if (isClosed()) {
      return false;
    }
    bar = cause;
    return true;
  }

  /**
   * The host's order to start again: calls wait until {@link #restarted}.
   *
   * @param disabled whether the order is for a disabled connection, or for any other
   * @return whether the order applies
   */
  synchronized boolean orderRestart(boolean disabled) {
    if (isClosed() || disabled != (bar != null)) {
      return false;
    }
    bar = null;
    restartsOrdered++;
    return true;
  }

  synchronized void restarted() {
    restartsOrdered--;
  }

  synchronized boolean isClosed() {
    return bar != null && bar.code() == ErrorCode.CLOSED;
  }

  /** Lets calls through, those that were waiting first. */
  void open(Attempt attempt) {
    List<Operation<?>> released;
    synchronized (this) {
      ready = attempt;
      refusal = null;
      lastFailure = null;
      released = List.copyOf(waiting);
      waiting.clear();
    }
    released.forEach(this::pass);
  }

  /** Makes calls wait. The failure is told to those that wait in vain. */
  synchronized void hold(@Nullable McpException why) {
    ready = null;
    refusal = null;
    lastFailure = why != null ? why : lastFailure;
  }

  /**
   * Fails every operation, and those to come. If the host has ordered a restart they wait for that
   * instead.
   */
  void refuse(McpException cause) {
    List<Operation<?>> refused;
    McpException why;
    synchronized (this) {
      ready = null;
      refusal = cause;
      why = refusalNow();
      refused = List.copyOf(active);
      if (isClosed()) {
        timer.cancel();
      }
    }
    if (why != null) {
      refused.stream()
          .filter(operation -> !spares(operation, why))
          .forEach(
              operation -> operation.abort(why.toBuilder().delivery(Delivery.NOT_SENT).build()));
    }
  }

  /** Returns the session that is READY, if there is one. */
  synchronized Optional<Session> session() {
    return Optional.ofNullable(ready).map(Attempt::session);
  }

  /** Returns the calls that have been admitted. */
  synchronized List<Call<?>> calls() {
    return active.stream()
        .filter(Call.class::isInstance)
        .<Call<?>>map(operation -> (Call<?>) operation)
        .toList();
  }

  private static boolean spares(Operation<?> operation, @Nullable McpException refusal) {
    return refusal != null
        && refusal.code() == ErrorCode.UNAVAILABLE
        && operation.outlastsOutages();
  }

  private @Nullable McpException refusalNow() {
    return bar != null || restartsOrdered > 0 ? bar : refusal;
  }

  private void armFor(long deadline) {
    if (deadline < timerDue && !isClosed()) {
      timer.cancel();
      timerDue = deadline;
      timer =
          scope
              .scheduler()
              .schedule(
                  Duration.ofNanos(deadline - scope.scheduler().nanoTime()), this::endOverdue);
    }
  }

  private void endOverdue() {
    Map<Operation<?>, @Nullable McpException> overdue = new LinkedHashMap<>();
    synchronized (this) {
      long now = scope.scheduler().nanoTime();
      long earliest = DISARMED;
      for (Operation<?> operation : active) {
        long deadline = operation.deadline();
        if (deadline <= now) {
          overdue.put(operation, waiting.contains(operation) ? lastFailure : null);
        } else {
          earliest = Math.min(earliest, deadline);
        }
      }
      timerDue = DISARMED;
      armFor(earliest);
    }
    overdue.forEach((operation, why) -> operation.abort(because(operation.overdue(), why)));
  }

  private McpException because(McpException timeout, @Nullable McpException why) {
    return why == null
        ? timeout
        : timeout.toBuilder()
            .message(
                timeout.getMessage()
                    + ", while waiting for the connection: "
                    + scope.faults().what(why))
            .cause(why)
            .build();
  }
}
