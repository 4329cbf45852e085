package dev.hawser.internal.transport.net;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.McpException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request's dealings with the credentials: it gets them, and after a 401 or 403 has them
 * renewed once.
 */
final class Authorization {
  private final Link link;
  private final String method;
  private Authorizer.@Nullable Grant grant;
  private boolean renewed;

  Authorization(Link link, String method) {
    this.link = link;
    this.method = method;
  }

  /** Gets the headers to send, and calls one of the two on the event loop. */
  void headers(Endpoint to, Consumer<Map<String, String>> then, Consumer<McpException> otherwise) {
    onEventLoop(
        link.access().authorizer().grant(method, to::url),
        (granted, error) -> {
          grant = granted;
          if (error == null) {
            // For each request, so that a secret which is in use is never among the forgotten.
            link.faults().secrets().learn(granted.headers());
            then.accept(link.access().headers(granted));
          } else {
            otherwise.accept(
                link.faults().unwrap(error).toBuilder().cause(new NoCredentials()).build());
          }
        });
  }

  /** Decides what follows a refusal, and calls one of the two on the event loop. */
  void refused(Endpoint from, Refusal refusal, Runnable tryAgain, Runnable giveUp) {
    if (renewed || !refusal.isUnauthorized()) {
      giveUp.run();
      return;
    }
    renewed = true;
    onEventLoop(
        link.access().authorizer().renew(requireNonNull(grant), method, from.url(), refusal),
        (again, error) -> {
          if (error != null) {
            link.scope()
                .diagnostics()
                .deviation(
                    "credentials-not-renewed",
                    () -> link.faults().what(link.faults().unwrap(error)));
          }
          (error == null && again ? tryAgain : giveUp).run();
        });
  }

  private <T> void onEventLoop(CompletableFuture<T> step, BiConsumer<T, @Nullable Throwable> next) {
    if (step.isDone() && !step.isCompletedExceptionally()) {
      next.accept(step.join(), null);
    } else {
      step.whenCompleteAsync(next, link::run);
    }
  }
}
