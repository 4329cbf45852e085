package dev.hawser.internal.transport.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request's dealings with the credentials: it gets them, and after a 401 or 403 has them
 * renewed. The helper gets one chance, and the hook a few.
 */
final class Authorization {
  private static final int MAX_REFUSALS = 5;

  private final Link link;
  private final boolean forHost;
  private final String method;
  private Authorizer.@Nullable Grant grant;
  private int refusals;

  Authorization(Link link, String method, boolean forHost) {
    this.forHost = forHost;
    this.link = link;
    this.method = method;
  }

  /** Gets the headers to send, and calls one of the two on the event loop. */
  void headers(Endpoint to, Consumer<Map<String, String>> then, Consumer<McpException> otherwise) {
    onEventLoop(
        link.access().authorizer().grant(method, to::url, forHost),
        (granted, error) -> {
          grant = granted;
          if (error == null) {
            // For each request, so that a secret which is in use is never among the forgotten.
            link.faults().secrets().learn(granted.headers());
            then.accept(link.access().headers(granted));
          } else {
            otherwise.accept(noCredentials(error).build());
          }
        });
  }

  /** Decides what follows a refusal, and calls one of the three on the event loop. */
  void refused(
      Endpoint from,
      Refusal refusal,
      Runnable tryAgain,
      Runnable giveUp,
      Consumer<McpException> hookFailed) {
    if (!refusal.isUnauthorized() || ++refusals > MAX_REFUSALS) {
      giveUp.run();
      return;
    }
    Authorizer authorizer = link.access().authorizer();
    Authorizer.Grant used = requireNonNull(grant);
    CredentialsHook hook = authorizer.hook();
    CompletableFuture<Boolean> byHook =
        hook == null
            ? completedFuture(false)
            : hook.challenge(method, from.url(), refusal, used.headers(), refusals, forHost);
    CompletableFuture<Boolean> byHelper =
        refusals > 1
            ? completedFuture(false)
            : authorizer.rerunHelper(used).exceptionally(this::helperFailed);
    onEventLoop(
        byHook.thenCombine(byHelper, Boolean::logicalOr),
        (again, error) -> {
          if (error == null) {
            (again ? tryAgain : giveUp).run();
          } else {
            McpException.Builder failure = noCredentials(error);
            boolean stands = link.faults().unwrap(error).code() == ErrorCode.UNAUTHORIZED;
            hookFailed.accept((stands ? failure.httpStatus(refusal.status()) : failure).build());
          }
        });
  }

  private boolean helperFailed(Throwable error) {
    link.scope()
        .diagnostics()
        .deviation(
            "credentials-not-renewed", () -> link.faults().what(link.faults().unwrap(error)));
    return false;
  }

  private McpException.Builder noCredentials(Throwable error) {
    return link.faults().unwrap(error).toBuilder().cause(new NoCredentials());
  }

  private <T> void onEventLoop(CompletableFuture<T> step, BiConsumer<T, @Nullable Throwable> next) {
    if (step.isDone() && !step.isCompletedExceptionally()) {
      next.accept(step.join(), null);
    } else {
      step.whenCompleteAsync(next, link::run);
    }
  }
}
