package dev.hawser.internal.call;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.ToolCall;
import dev.hawser.api.ToolInterceptor;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.LazyObject;
import dev.hawser.api.internal.ToolCallAccess;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.internal.base.CallbackThreads;
import dev.hawser.internal.base.Caller;
import dev.hawser.internal.base.Futures;
import dev.hawser.internal.base.HostCode;
import dev.hawser.internal.base.Pending;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.discovery.CatalogHolder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The host's interceptors, for one connection. Safe for any thread. */
public final class InterceptorChain {
  /** Set while an interceptor runs on a callback thread. */
  private static final ThreadLocal<Boolean> INTERCEPTING = new ThreadLocal<>();

  private final List<ToolInterceptor> interceptors;
  private final ServerScope scope;
  private final CatalogHolder catalog;
  private final CallbackThreads callbacks;

  /** A share for each interceptor, since one may hold its thread until the next has finished. */
  private final List<HostCode> shares;

  /** For a call that an interceptor makes. It must not wait for the share that its maker holds. */
  private final HostCode nestedCalls;

  /**
   * Whether the next call's interceptors are expected to read its definition, as the last's did.
   */
  private volatile boolean definitionsAreRead = true;

  public InterceptorChain(
      List<ToolInterceptor> interceptors,
      ServerScope scope,
      CatalogHolder catalog,
      CallbackThreads callbacks) {
    this.interceptors = interceptors;
    this.scope = scope;
    this.catalog = catalog;
    this.callbacks = callbacks;
    shares = interceptors.stream().map(each -> new HostCode(callbacks, HostCode.SHARE)).toList();
    nestedCalls = new HostCode(callbacks, Integer.MAX_VALUE);
  }

  /** Returns the interception of a call, or null if it has none. For the caller's own thread. */
  @Nullable Run runFor(CallSpec<?> spec) {
    return interceptors.isEmpty() || spec.tool() == null ? null : new Run(spec);
  }

  /**
   * One call's way through the interceptors. What they approve must be what is called, so the
   * definition that they are shown must still be in force when the call is sent. A change that the
   * server has announced is always waited for. A list whose {@code ttlMs} has run out is read again
   * only for a call whose interceptors look at the definition.
   */
  final class Run {
    private final CallSpec<?> spec;
    private final String tool;
    private final boolean nested = INTERCEPTING.get() != null;
    private volatile @Nullable Tool shown;
    private volatile boolean read;
    private volatile boolean refreshed;

    private Run(CallSpec<?> spec) {
      this.spec = spec;
      tool = requireNonNull(spec.tool());
    }

    /** Completes when the interceptors may start; with false if the generation ends first. */
    CompletableFuture<Boolean> awaitDefinition(ReadySession ready) {
      refreshed = definitionsAreRead || definition() == null;
      return ready.discovery().whenToolsAreCurrent(refreshed);
    }

    /** Completes when a pass may be committed; with false if the generation ends first. */
    CompletableFuture<Boolean> confirmDefinition(ReadySession ready) {
      return read && !refreshed
          ? ready.discovery().whenToolsAreCurrent(true)
          : completedFuture(true);
    }

    /**
     * The server has said that our definition was out of date. That matters only if it was read.
     */
    void relisted() {
      if (!read) {
        shown = definition();
      }
    }

    void requireSameDefinition() {
      if (!Objects.equals(shown, definition())) {
        throw scope
            .faults()
            .error(
                ErrorCode.DENIED,
                "the definition of "
                    + spec.describe(scope.faults())
                    + " changed while its call waited");
      }
    }

    /**
     * Runs the interceptors. The future fails only with an {@link McpException}.
     *
     * @param send takes the call from the innermost
     * @param ended calls off those that are still at work
     * @param approved whether the call only follows the task of one that was approved before
     */
    CompletableFuture<ToolResult> start(
        Function<CallSpec<?>, Pending<JsonObject>> send,
        CompletableFuture<?> ended,
        boolean approved) {
      shown = definition();

      ToolCall first =
          ToolCallAccess.withDefinition(
              ToolCall.of(
                  scope.config().name(),
                  tool,
                  null,
                  new LazyObject(() -> spec.params().decode().object("arguments")),
                  approved
                      ? spec.options().toBuilder().attribute(Caller.APPROVED, true).build()
                      : spec.options()),
              this::readDefinition);
      return step(
              0,
              spec.user().map(first::withUser).orElse(first),
              last -> send.apply(spec.changedTo(first, last)),
              ended)
          .outcome
          .exceptionallyCompose(
              error -> ended.isDone() ? new CompletableFuture<>() : failedFuture(asFailure(error)));
    }

    private Pending<ToolResult> step(
        int from,
        ToolCall call,
        Function<ToolCall, Pending<JsonObject>> send,
        CompletableFuture<?> ended) {
      int index;
      try {
        requireSameDefinition();
        index = firstThatApplies(from, call);
        if (index == interceptors.size()) {
          definitionsAreRead = read;
          Pending<JsonObject> pass = send.apply(call);
          return pass.withOutcome(pass.outcome.thenApply(ToolResult::of));
        }
      } catch (RuntimeException | Error refused) {
        return new Pending<>(scope.faults(), failedFuture(refused));
      }
      CompletableFuture<ToolResult> result =
          ended.isDone()
              ? failedFuture(new IllegalStateException("The call has ended"))
              : run(index, call, changed -> step(index + 1, changed, send, ended));
      Futures.cancelWith(ended, result);
      return new Pending<>(scope.faults(), result);
    }

    private int firstThatApplies(int from, ToolCall call) {
      int index = from;
      while (index < interceptors.size() && !interceptors.get(index).appliesTo(call)) {
        index++;
      }
      return index;
    }

    private CompletableFuture<ToolResult> run(
        int index, ToolCall call, Function<ToolCall, Pending<ToolResult>> next) {
      ToolInterceptor interceptor = interceptors.get(index);
      HostCode share = nested ? nestedCalls : shares.get(index);
      if (!interceptor.mayBlock()) {
        return share.runHere(
            () ->
                interceptor.intercept(
                    call, changed -> next.apply(changed).toFuture(Runnable::run)));
      }
      // Until it returns it may be waiting for the rest, on the last thread of the host's executor.
      AtomicBoolean returned = new AtomicBoolean();
      Executor completions =
          task -> (returned.get() ? callbacks.completions() : callbacks.own()).execute(task);
      return share.start(
          () -> {
            INTERCEPTING.set(true);
            try {
              return interceptor.intercept(
                  call, changed -> next.apply(changed).toFuture(completions));
            } finally {
              INTERCEPTING.remove();
              returned.set(true);
            }
          });
    }

    private Optional<Tool> readDefinition() {
      read = true;
      definitionsAreRead = true;
      return Optional.ofNullable(shown);
    }

    private @Nullable Tool definition() {
      return catalog.catalog().tool(tool).orElse(null);
    }

    private McpException asFailure(Throwable error) {
      Throwable cause = Futures.cause(error);
      while (cause.getCause() != null
          && (cause instanceof CancellationException || cause instanceof ExecutionException)) {
        cause = cause.getCause();
      }
      return cause instanceof McpException failure
          ? failure.toBuilder().server(scope.config().name()).build()
          : scope
              .faults()
              .of(ErrorCode.DENIED, "an interceptor failed: " + scope.faults().describe(cause))
              .cause(cause)
              .build();
    }
  }
}
