package dev.hawser.internal.transport.net;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.RequestOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections for bodies that may not fit a socket's buffer. Confined to the event loop.
 *
 * <p>Vert.x flushes a connection before it closes it. So resetting a request that the server has
 * stopped reading would keep its socket and its body for good. Only the close of a whole client is
 * forced, and only for connections that were not asked to close before. Such a request is therefore
 * left alone, and its client takes no more work and is closed once nothing else needs it.
 */
final class Uploads {
  private static final int LARGEST_SURE_FIT = 32 << 10;

  private final Supplier<HttpClient> newClient;

  /** The open clients, with the requests that still need each. */
  private final Map<HttpClient, Set<HttpClientRequest>> clients = new HashMap<>();

  private final Map<HttpClientRequest, Future<Void>> unfinishedWrites = new HashMap<>();
  private @Nullable HttpClient current;
  private boolean closed;

  Uploads(Supplier<HttpClient> newClient) {
    this.newClient = newClient;
  }

  static boolean isLarge(int bodyBytes) {
    return bodyBytes > LARGEST_SURE_FIT;
  }

  Future<HttpClientRequest> request(RequestOptions options) {
    if (current == null) {
      current = newClient.get();
      clients.put(current, new HashSet<>());
    }
    HttpClient asked = current;
    return asked
        .request(options)
        .transform(
            outcome -> {
              if (!asked.equals(current)) {
                if (outcome.succeeded()) {
                  outcome.result().exceptionHandler(expected -> {}).reset();
                }
                return closed ? Future.failedFuture("the transport is closed") : request(options);
              }
              return outcome.succeeded()
                  ? Future.succeededFuture(watch(outcome.result(), asked))
                  : Future.failedFuture(outcome.cause());
            });
  }

  void writing(HttpClientRequest request, Future<Void> write) {
    unfinishedWrites.put(request, write);
    write.onComplete(over -> unfinishedWrites.remove(request));
  }

  /** Gives a request up. The future completes when it can safely be reset. */
  Future<Void> abandon(HttpClientRequest request) {
    Future<Void> write = unfinishedWrites.getOrDefault(request, Future.succeededFuture());
    release(request);
    return write;
  }

  Future<?> close() {
    closed = true;
    current = null;
    List<HttpClient> open = List.copyOf(clients.keySet());
    clients.clear();
    return Future.join(open.stream().map(HttpClient::close).toList());
  }

  private HttpClientRequest watch(HttpClientRequest request, HttpClient client) {
    requireNonNull(clients.get(client)).add(request);
    request
        .response()
        .compose(
            response -> {
              if (retireIfUnfinished(request)) {
                // Or Vert.x would obey an early answer that asks it to close the connection.
                response.headers().set("connection", "keep-alive");
              }
              return response.end();
            })
        .onComplete(over -> release(request));
    return request;
  }

  private boolean retireIfUnfinished(HttpClientRequest request) {
    boolean unfinished = unfinishedWrites.containsKey(request);
    if (unfinished && current != null && requireNonNull(clients.get(current)).contains(request)) {
      current = null;
    }
    return unfinished;
  }

  private void release(HttpClientRequest request) {
    retireIfUnfinished(request);
    for (HttpClient client : List.copyOf(clients.keySet())) {
      Set<HttpClientRequest> users = requireNonNull(clients.get(client));
      if (users.remove(request) && users.isEmpty() && !client.equals(current)) {
        clients.remove(client);
        client.close();
      }
    }
  }
}
