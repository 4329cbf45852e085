package dev.hawser.server.internal;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The network transports on one loopback port: {@code /mcp}, {@code /sse} with {@code /message},
 * and {@code /ws}.
 */
public final class HttpFronts implements AutoCloseable {
  private static final int MAX_MESSAGE_BYTES = 32 << 20;

  /**
   * How Streamable HTTP behaves.
   *
   * @param streamedReplies whether even a lone reply is sent as an event stream
   * @param resumable whether the events of a session have ids
   * @param pushStream whether a session may GET a stream
   */
  public record Options(
      boolean handshake,
      boolean stateless,
      boolean streamedReplies,
      boolean resumable,
      boolean pushStream,
      List<String> revisions) {}

  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(1)
              .setUseDaemonThread(true)
              .setFileSystemOptions(
                  new FileSystemOptions()
                      .setClassPathResolvingEnabled(false)
                      .setFileCachingEnabled(false)));
  private final Context context = vertx.getOrCreateContext();
  private final MessageHandler handler;
  private final Predicate<HttpCall> filter;
  private final StreamableHttpFront streamable;
  private final LegacySseFront legacy;
  private final Set<HttpConnection> connections = new HashSet<>();
  private final Set<Peer> sockets = new HashSet<>();
  private @Nullable HttpServer server;

  /**
   * Makes the fronts, which are not listening yet.
   *
   * @param filter sees each request first, and returns false if it has dealt with it
   */
  public HttpFronts(MessageHandler handler, Options options, Predicate<HttpCall> filter) {
    this.handler = handler;
    this.filter = filter;
    streamable = new StreamableHttpFront(handler, options);
    legacy = new LegacySseFront(handler);
  }

  /** Starts listening, on a free port if given 0, and returns the port. */
  public int listen(int port) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setHttp2ClearTextEnabled(false)
            .setMaxHeaderSize(64 << 10)
            .setWebSocketSubProtocols(List.of("mcp"))
            .setMaxWebSocketMessageSize(MAX_MESSAGE_BYTES)
            .setWebSocketClosingTimeout(0);
    return onEventLoop(
        () -> {
          server =
              vertx
                  .createHttpServer(options)
                  .connectionHandler(this::track)
                  .requestHandler(this::readBody);
          return server.listen(port, "127.0.0.1").map(HttpServer::actualPort);
        });
  }

  /** Stops listening, cuts every connection and forgets every session. */
  public void stop() {
    onEventLoop(
        () -> {
          HttpServer stopping = server;
          server = null;
          return stopping == null ? Future.succeededFuture(true) : stopping.close().map(true);
        });
    forgetSessions();
  }

  /** Cuts every connection, and goes on listening. */
  public void cutConnections() {
    run(this::cut);
  }

  /** Forgets every session, and leaves their streams open. */
  public void forgetSessions() {
    run(this::forget);
  }

  /** Does both in one step. */
  public void crash() {
    run(
        () -> {
          forget();
          cut();
        });
  }

  @Override
  public void close() {
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  private void cut() {
    List.copyOf(sockets).forEach(Peer::cut);
    List.copyOf(connections).forEach(HttpConnection::close);
  }

  private void forget() {
    streamable.forgetSessions();
    legacy.forgetSessions();
  }

  private void track(HttpConnection connection) {
    connections.add(connection);
    connection.closeHandler(nothing -> connections.remove(connection));
    connection.exceptionHandler(reset -> connection.close());
  }

  private void readBody(HttpServerRequest request) {
    request.exceptionHandler(reset -> request.connection().close());
    if (request.path().equals("/ws")) {
      route(new HttpCall(request, context, Buffer.buffer()));
      return;
    }
    Buffer body = Buffer.buffer();
    request.handler(
        chunk -> {
          if (body.length() + chunk.length() <= MAX_MESSAGE_BYTES) {
            body.appendBuffer(chunk);
          } else {
            request.handler(null).endHandler(null);
            request
                .response()
                .setStatusCode(413)
                .end()
                .onComplete(sent -> request.connection().close());
          }
        });
    request.endHandler(nothing -> route(new HttpCall(request, context, body)));
  }

  private void route(HttpCall call) {
    if (!filter.test(call)) {
      return;
    }
    // Transports, "Security": a page elsewhere must not reach a server on loopback.
    if (!call.headers()
        .getOrDefault("origin", "http://localhost")
        .matches("https?://(localhost|127\\.0\\.0\\.1|\\[::1])(:[0-9]+)?")) {
      call.refuse(403, "This Origin is not allowed");
      return;
    }
    switch (call.request().path()) {
      case "/mcp", "/mcp/" -> streamable.handle(call);
      case "/sse" -> legacy.openStream(call);
      case "/message" -> legacy.post(call);
      case "/ws" -> WebSocketFront.accept(call, handler, sockets);
      default -> call.answer(404);
    }
  }

  private void run(Runnable task) {
    onEventLoop(
        () -> {
          task.run();
          return Future.succeededFuture(true);
        });
  }

  private <T> T onEventLoop(Supplier<Future<T>> task) {
    return CompletableFuture.supplyAsync(
            task, runnable -> context.runOnContext(nothing -> runnable.run()))
        .thenCompose(Future::toCompletionStage)
        .join();
  }
}
