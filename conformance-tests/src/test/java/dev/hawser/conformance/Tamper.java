package dev.hawser.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.NetClient;
import java.net.URI;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/** An HTTP proxy on loopback that gives a server the defects which lie below its messages. */
final class Tamper implements AutoCloseable {
  BiConsumer<MultiMap, String> onRequest = (headers, body) -> {};
  Consumer<MultiMap> onResponse = headers -> {};
  IntUnaryOperator status = code -> code;

  /** Edits each chunk of a response, as Latin-1. */
  UnaryOperator<String> onChunk = chunk -> chunk;

  boolean endsStreams = true;

  /** If set, bytes are relayed instead of requests, and the client's are edited as Latin-1. */
  UnaryOperator<String> onBytes;

  private final URI behind;
  private Vertx vertx;

  Tamper(URI behind) {
    this.behind = behind;
  }

  /** Returns its port. */
  int start() {
    vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    if (onBytes != null) {
      NetClient dialler = vertx.createNetClient();
      return vertx
          .createNetServer()
          .connectHandler(
              client -> {
                client.pause();
                dialler
                    .connect(behind.getPort(), "127.0.0.1")
                    .onSuccess(
                        server -> {
                          server.pipeTo(client);
                          client
                              .handler(
                                  bytes ->
                                      server.write(
                                          onBytes.apply(bytes.toString(ISO_8859_1)), "ISO-8859-1"))
                              .resume();
                        });
              })
          .listen(0, "127.0.0.1")
          .await()
          .actualPort();
    }
    HttpClient onward = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(50));
    return vertx
        .createHttpServer()
        .requestHandler(
            request ->
                request
                    .body()
                    .onSuccess(
                        body -> {
                          MultiMap headers =
                              MultiMap.caseInsensitiveMultiMap().addAll(request.headers());
                          onRequest.accept(headers, body.toString());
                          onward
                              .request(
                                  new RequestOptions()
                                      .setMethod(request.method())
                                      .setHost("127.0.0.1")
                                      .setPort(behind.getPort())
                                      .setURI(request.uri())
                                      .setHeaders(headers))
                              .compose(forwarded -> forwarded.send(body))
                              .onSuccess(answer -> relay(answer, request.response()));
                        }))
        .listen(0, "127.0.0.1")
        .await()
        .actualPort();
  }

  private void relay(HttpClientResponse answer, HttpServerResponse response) {
    response
        .setStatusCode(status.applyAsInt(answer.statusCode()))
        .headers()
        .addAll(answer.headers())
        .remove("content-length");
    onResponse.accept(response.headers());
    response.setChunked(true).closeHandler(closed -> answer.request().reset()).writeHead();
    answer
        .exceptionHandler(cut -> {})
        .handler(chunk -> response.write(onChunk.apply(chunk.toString(ISO_8859_1)), "ISO-8859-1"))
        .endHandler(
            ended -> {
              if (endsStreams || answer.statusCode() != 200) {
                response.end();
              }
            });
  }

  @Override
  public void close() {
    if (vertx != null) {
      vertx.close().await();
    }
  }
}
