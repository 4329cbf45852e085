package dev.hawser.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/**
 * Supplies headers for each HTTP request and WebSocket upgrade. It is called on the callback
 * executor, and has the ordinary request timeout.
 *
 * <p>An {@link McpException} from it is passed on; any other failure counts as a failed dial.
 */
@FunctionalInterface
public interface Credentials {
  /** Returns the headers for one request. Their values are masked from then on. */
  CompletionStage<Map<String, String>> headers(String method, URI url);

  /**
   * The server answered 401 or 403. Returns whether to ask for headers again, and try the request
   * once more.
   */
  default CompletionStage<Boolean> onChallenge(Challenge challenge) {
    return completedFuture(false);
  }

  /** A request whose credentials were refused. */
  interface Challenge {
    String method();

    URI url();

    /** Returns 401 or 403. */
    int status();

    /** Returns the values of {@code WWW-Authenticate}. */
    List<String> authenticate();

    /**
     * Returns the headers that were supplied for it, which tells whether they have been renewed
     * since.
     */
    Map<String, String> supplied();
  }
}
