package dev.hawser.internal.transport.net;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.hawser.api.Credentials;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.HeaderRules;
import dev.hawser.internal.base.Digest;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.lifecycle.internal.Scheduler;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The headers of one attempt that are not fixed: the helper's and the host's hook's. Safe for any
 * thread.
 */
public final class Authorizer {
  /** The headers of one request, and the run of the helper that they came from. */
  record Grant(Map<String, String> headers, int helperRun) {
    @Override
    public String toString() {
      return "Grant";
    }
  }

  private record Refused(
      String method, URI url, int status, List<String> authenticate, Map<String, String> supplied)
      implements Credentials.Challenge {
    @Override
    public String toString() {
      return "Challenge[" + status + "]";
    }
  }

  private final ServerScope scope;
  private final @Nullable Supplier<CompletableFuture<Map<String, String>>> helper;
  private final @Nullable Credentials hook;
  private final Executor callbacks;
  private CompletableFuture<Grant> fromHelper = completedFuture(new Grant(Map.of(), 0));
  private int helperRuns;
  private volatile Map<String, String> latest = Map.of();

  public Authorizer(
      ServerScope scope,
      @Nullable Supplier<CompletableFuture<Map<String, String>>> helper,
      @Nullable Credentials hook,
      Executor callbacks) {
    this.scope = scope;
    this.helper = helper;
    this.hook = hook;
    this.callbacks = callbacks;
  }

  /** Runs the helper for the first time, if there is one. */
  public CompletableFuture<?> start() {
    return runHelperAfter(0);
  }

  /** Returns a digest of the headers that were last supplied. */
  public String digest() {
    return Digest.of(new TreeMap<>(latest).entrySet().stream().map(Object::toString).toList());
  }

  CompletableFuture<Grant> grant(String method, Supplier<URI> url) {
    CompletableFuture<Grant> base = current();
    Credentials source = hook;
    return source == null
        ? base
        : base.thenCombine(
            ask(() -> source.headers(method, url.get())),
            (printed, supplied) -> {
              Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
              all.putAll(printed.headers());
              all.putAll(supplied);
              return new Grant(checked(all), printed.helperRun());
            });
  }

  /**
   * Returns whether a refused request is worth one more try. Requests that are refused together
   * share one run of the helper.
   */
  CompletableFuture<Boolean> renew(Grant used, String method, URI url, Refusal refusal) {
    Credentials source = hook;
    CompletableFuture<Boolean> byHook =
        source == null
            ? completedFuture(false)
            : ask(
                () ->
                    source.onChallenge(
                        new Refused(
                            method, url, refusal.status(), refusal.challenges(), used.headers())));
    return byHook.thenCombine(
        runHelperAfter(used.helperRun()), (again, printed) -> again || helper != null);
  }

  private synchronized CompletableFuture<Grant> current() {
    return fromHelper.isCompletedExceptionally() ? runHelperAfter(helperRuns) : fromHelper;
  }

  private synchronized CompletableFuture<Grant> runHelperAfter(int run) {
    if (helper != null && run == helperRuns) {
      int next = ++helperRuns;
      fromHelper = helper.get().thenApply(printed -> new Grant(checked(printed), next));
    }
    return fromHelper;
  }

  private Map<String, String> checked(Map<String, String> headers) {
    headers.forEach(
        (name, value) -> {
          String objection = HeaderRules.objectionTo(name, value);
          if (objection != null) {
            throw scope
                .faults()
                .of(ErrorCode.INVALID_CONFIG, "the credentials are unusable: " + objection)
                .build();
          }
        });

    latest = Collections.unmodifiableMap(headers);
    return latest;
  }

  private <T> CompletableFuture<T> ask(Supplier<CompletionStage<T>> question) {
    CompletableFuture<T> answer =
        completedFuture(question).thenComposeAsync(Supplier::get, callbacks);
    Scheduler.Timer deadline =
        scope
            .scheduler()
            .schedule(
                scope.timeouts().request(),
                () ->
                    answer.completeExceptionally(
                        new TimeoutException("it did not answer in time")));
    return answer.handle(
        (value, error) -> {
          deadline.cancel();
          if (error == null) {
            return value;
          }
          Throwable cause =
              error instanceof CompletionException
                  ? requireNonNullElse(error.getCause(), error)
                  : error;
          throw cause instanceof McpException failure
              ? failure
              : scope
                  .faults()
                  .of(
                      ErrorCode.CONNECT_FAILED,
                      "the credentials hook failed: " + scope.faults().describe(cause))
                  .build();
        });
  }
}
