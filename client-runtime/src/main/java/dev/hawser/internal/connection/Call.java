package dev.hawser.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.model.Progress;
import dev.hawser.internal.base.Faults;
import dev.hawser.internal.protocol.Results;
import dev.hawser.internal.rpc.Request;
import dev.hawser.internal.wire.Params;
import dev.hawser.lifecycle.internal.Scheduler;
import dev.hawser.lifecycle.internal.store.StoredCall;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call, which may take several requests over several generations, and settles exactly once. It
 * has one request at a time, so only its end can race with its other steps.
 */
final class Call<T> extends Operation<T> implements Request.Observer {
  /** How long a result waits for the call's own progress to be delivered first. */
  private static final Duration PROGRESS_GRACE = Duration.ofMillis(250);

  /** The causes that do not wait for a known outcome to be settled in the store. */
  private static final Set<ErrorCode> IMPATIENT =
      EnumSet.of(ErrorCode.TIMEOUT, ErrorCode.IDLE_TIMEOUT, ErrorCode.CANCELLED, ErrorCode.CLOSED);

  private final CallSpec<T> spec;
  private final CallContext context;
  private final CallClock clock;

  /** What the lifecycle keeps of the call while it is open; null for a read. */
  private final @Nullable StoredCall record;

  private Params params;
  private int rounds;
  private @Nullable ResendRule resendRule;
  private @Nullable Attempt carrier;
  private volatile boolean progressQueued;

  // Guarded by this.
  private @Nullable Request request;
  private boolean mayHaveActed;
  private boolean ended;
  private @Nullable Runnable heldOutcome;

  Call(CallSpec<T> spec, CallContext context) {
    this.spec = spec;
    this.context = context;
    params = spec.params();
    clock = new CallClock(spec, context.scope());
    record =
        spec.kind() == CallSpec.Kind.READ
            ? null
            : context
                .register()
                .describe(spec.method(), spec.tool(), spec.options().key().orElse(null));
  }

  @Override
  long deadline() {
    return clock.deadline();
  }

  @Override
  McpException overdue() {
    return clock.overdue(spec.describe(faults()), faults());
  }

  @Override
  void dispatch(Attempt ready) {
    String capability = spec.capability();
    if (capability != null && !ready.session().offers(capability)) {
      abort(
          faults().of(ErrorCode.UNSUPPORTED_CAPABILITY, "it does not offer " + capability).build());
    } else if (!spec.options().headers().isEmpty() && !ready.session().carriesHeaders()) {
      abort(
          faults()
              .of(ErrorCode.INVALID_CONFIG, "a call's own headers need an HTTP transport")
              .build());
    } else if (record == null) {
      transmit(ready);
    } else {
      whenDone(
          context.register().open(record),
          error -> {
            if (error != null) {
              abort(error);
            }
            // It may have ended before it was opened, and then nothing else would close it.
            if (!transmit(ready)) {
              context.register().close(record);
            }
          });
    }
  }

  private boolean transmit(Attempt ready) {
    String tool = spec.tool();
    boolean wantsProgress =
        clock.hasIdleLimit() || tool != null || spec.options().onProgress().isPresent();
    Request next =
        ready
            .session()
            .prepare(
                spec.method(),
                params,
                tool == null ? null : context.catalog().catalog().tool(tool).orElse(null),
                wantsProgress,
                spec.options().headers(),
                this);
    synchronized (this) {
      if (ended) {
        return false;
      }
      request = next;
      carrier = ready;
    }
    next.start();
    return true;
  }

  @Override
  public void onNotification(String method, JsonObject notification) {
    if (!method.equals("notifications/progress")) {
      return;
    }
    clock.progressed();
    spec.options()
        .onProgress()
        .ifPresent(
            listener -> {
              progressQueued = true;
              context
                  .events()
                  .offerLatest(
                      this,
                      JsonValues.weigh(notification),
                      () -> listener.accept(Progress.of(notification)));
            });
  }

  @Override
  public void onResult(JsonObject result) {
    if (Results.isComplete(result)) {
      finish(spec.view().apply(result), null);
      return;
    }
    try {
      params = Results.nextRound(spec.method(), spec.params(), result, faults());
      int most = context.scope().limits().maxInputRounds();
      if (++rounds > most) {
        throw faults().limit("maxInputRounds", most, spec.describe(faults())).toBuilder()
            .delivery(Delivery.ANSWERED)
            .build();
      }
    } catch (McpException e) {
      finish(null, e);
      return;
    }
    if (takeRequest(true) != null) {
      context.gate().pass(this);
    }
  }

  @Override
  public void onFailure(McpException failure) {
    Request failed = takeRequest(failure.delivery() != Delivery.NOT_SENT);
    if (failed == null) {
      return;
    }
    resendRule =
        resendRule != null
            ? resendRule
            : new ResendRule(spec.isRepeatable(), context.scope().config().retry());
    Duration delay = resendRule.delayAfter(failed, failure, clock.timeLeft());
    if (delay == null) {
      finish(null, truthful(failure, failure.delivery()));
    } else if (Results.isHeaderMismatch(failure)) {
      requireNonNull(carrier).relistTools().thenRun(() -> context.gate().pass(this));
    } else if (delay.isZero()) {
      context.gate().pass(this);
    } else {
      context.scope().scheduler().schedule(delay, () -> context.gate().pass(this));
    }
  }

  /** Lets go of the request that has ended. Returns null if the call has ended too. */
  private synchronized @Nullable Request takeRequest(boolean accepted) {
    Request last = request;
    request = null;
    mayHaveActed |= accepted;
    return ended ? null : last;
  }

  @Override
  @Nullable McpException abort(McpException cause) {
    Request open;
    Runnable held;
    boolean endedBefore;
    synchronized (this) {
      endedBefore = ended;
      ended = true;
      open = request;
      held = heldOutcome;
    }
    if (endedBefore) {
      // The outcome is known, and was only waiting for the store or for its progress.
      if (held != null && IMPATIENT.contains(cause.code())) {
        held.run();
      }
      return null;
    }
    McpException failure = truthful(cause, open == null ? Delivery.NOT_SENT : open.cancel(cause));
    if (record != null) {
      context.register().close(record);
    }
    deliver(null, failure);
    return failure;
  }

  /**
   * Delivery belongs to the call: it never returns to NOT_SENT once a request may have been
   * accepted.
   */
  private synchronized McpException truthful(McpException failure, Delivery ofLastRequest) {
    return failure.toBuilder()
        .delivery(
            mayHaveActed && ofLastRequest == Delivery.NOT_SENT ? Delivery.UNKNOWN : ofLastRequest)
        .build();
  }

  private void finish(@Nullable T value, @Nullable McpException failure) {
    Runnable asItIs = () -> deliver(value, failure);
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
      heldOutcome = asItIs;
    }
    if (record == null) {
      afterProgress(asItIs);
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
            afterProgress(asItIs);
          }
        });
  }

  private void afterProgress(Runnable delivery) {
    if (progressQueued) {
      Scheduler.Timer patience = context.scope().scheduler().schedule(PROGRESS_GRACE, delivery);
      outcome.whenComplete((value, failure) -> patience.cancel());
      context.events().offerLatest(outcome, 0, delivery);
    } else {
      delivery.run();
    }
  }

  private void deliver(@Nullable T value, @Nullable McpException failure) {
    context.gate().leave(this);
    if (failure == null) {
      outcome.complete(value);
    } else {
      outcome.completeExceptionally(failure);
    }
  }

  private void whenDone(CompletableFuture<Void> commit, Consumer<@Nullable McpException> next) {
    if (commit.isDone() && !commit.isCompletedExceptionally()) {
      next.accept(null);
    } else {
      commit.whenComplete(
          (done, error) -> next.accept(error == null ? null : faults().unwrap(error)));
    }
  }

  private Faults faults() {
    return context.scope().faults();
  }
}
