package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.Handlers;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.model.SamplingResult;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Certificates;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Fronts;
import dev.hawser.fixture.Sockets;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.StreamResetException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that stops reading in the middle of a large message, and keeps its sockets open. */
class StalledServerTest extends ClientFixture {
  /** More than the buffers of two sockets hold. */
  private static final String LARGE = "x".repeat(15 << 20);

  /** Enough to go the way of large messages. */
  private static final String SIZEABLE = "x".repeat(100_000);

  private static final Map<String, Object> QUESTION = Map.of("messages", List.of(), "maxTokens", 1);

  private Fronts fronts;
  private TestServer server;
  private McpConnection connection;
  private int port;

  @BeforeEach
  void startFronts() {
    fronts = own(new Fronts());
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_JSON_HANDSHAKE", "HTTP_JSON_STATELESS", "SSE_HANDSHAKE"})
  void aCallThatIsGivenUpLetsGoOfItsSocket(Way way) {
    connectThroughRelay(way);
    CompletableFuture<ToolResult> call = stallInACall();

    call.cancel(true);

    fails(ErrorCode.CANCELLED, Delivery.UNKNOWN, call::join);
    awaitNothingUnsent();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_JSON_STATELESS", "SSE_HANDSHAKE", "WEBSOCKET_HANDSHAKE"})
  void aServerThatIsRemovedLeavesNoSocket(Way way) {
    connectThroughRelay(way);
    removeInACall();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_JSON_STATELESS", "WEBSOCKET_HANDSHAKE"})
  void norDoesOneBehindTls(Way way, @TempDir Path folder) throws Exception {
    Certificates certificates = new Certificates(folder).issue("server").issue("client");
    URI secure = fronts.tls(start(way), certificates, "server");
    connect(ServerConfig.remote("test", secure).tls(certificates.as("client").build()));
    removeInACall();
  }

  @Test
  void anotherLargeCallGoesOnToItsEnd() {
    connectThroughRelay(Way.HTTP_JSON_STATELESS);
    CompletableFuture<String> answer = new CompletableFuture<>();
    server.once("tools/call", call -> call.replyText(answer.get()));
    CompletableFuture<ToolResult> other =
        connection.async().callTool("echo", Map.of("text", SIZEABLE));
    eventually(() -> assertThat(server.received("tools/call")).hasSize(1));
    stallInACall().cancel(true);

    answer.complete("done");

    assertThat(other.join().text()).isEqualTo("done");
    awaitNothingUnsent();
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep-alive", "close"})
  void aRefusalThatLeavesTheBodyUnreadLetsGoOfItsSocket(String promise) {
    URI behind = start(Way.HTTP_JSON_STATELESS);
    connect(
        ServerConfig.remote(
            "test",
            fronts.http(
                request -> {
                  if ("tools/call".equals(request.getHeader("mcp-method"))) {
                    request
                        .pause()
                        .response()
                        .setStatusCode(413)
                        .putHeader("connection", promise)
                        .end();
                  } else {
                    fronts.forward(request, behind);
                  }
                })));

    fails(ErrorCode.HTTP_STATUS, Delivery.UNKNOWN, () -> echo(connection, LARGE));

    awaitNothingUnsent();
  }

  @Test
  void aServerThatAcceptsABodyBeforeItReadsItGetsAllOfIt() {
    URI behind = start(Way.HTTP_JSON_HANDSHAKE);
    CompletableFuture<Runnable> accepted = new CompletableFuture<>();
    AtomicLong read = new AtomicLong();
    URI front =
        fronts.http(
            request -> {
              if (Long.parseLong(requireNonNullElse(request.getHeader("content-length"), "0"))
                  < LARGE.length()) {
                fronts.forward(request, behind);
              } else {
                request.pause().handler(chunk -> read.addAndGet(chunk.length()));
                request
                    .response()
                    .setStatusCode(202)
                    .end()
                    .onSuccess(sent -> accepted.complete(request::resume));
              }
            });
    connect(ServerConfig.remote("test", front).handlers(sampling(LARGE)));
    server.once("tools/call", call -> call.ask("sampling/createMessage", QUESTION));
    connection.async().callTool("echo", Map.of("text", "hi"));

    Runnable readOn = accepted.join();
    // One event loop serves the connection, so after this it has seen the 202.
    echo(connection, "later");
    readOn.run();

    eventually(() -> assertThat(read).hasValueGreaterThan(LARGE.length()));
  }

  @Test
  void onHttp2AStalledStreamIsResetWhileAnotherStaysOpen(@TempDir Path folder) throws Exception {
    Certificates certificates = new Certificates(folder).issue("server").issue("client");
    URI behind = start(Way.HTTP_JSON_STATELESS);
    List<HttpServerRequest> held = new CopyOnWriteArrayList<>();
    CompletableFuture<Throwable> reset = new CompletableFuture<>();
    URI front =
        fronts.http2(
            certificates,
            "server",
            request -> {
              if (!"tools/call".equals(request.getHeader("mcp-method"))) {
                fronts.forward(request, behind);
              } else if (held.isEmpty()) {
                request.body().onSuccess(body -> held.add(request));
              } else {
                request.pause().response().exceptionHandler(reset::complete);
                held.add(request);
              }
            });
    connect(ServerConfig.remote("test", front).tls(certificates.as("client").build()));
    CompletableFuture<ToolResult> other =
        connection.async().callTool("echo", Map.of("text", SIZEABLE));
    eventually(() -> assertThat(held).hasSize(1));
    CompletableFuture<ToolResult> stalled =
        connection.async().callTool("echo", Map.of("text", LARGE));
    eventually(() -> assertThat(held).hasSize(2));

    stalled.cancel(true);

    eventually(
        () ->
            assertThat(reset).isCompletedWithValueMatching(StreamResetException.class::isInstance));
    assertThat(other).isNotDone();
  }

  @Test
  void largeCallsCannotStarveALargeAnswerToTheServer() {
    URI url = start(Way.HTTP_JSON_HANDSHAKE);
    connect(ServerConfig.remote("test", url).handlers(sampling(SIZEABLE)));
    CompletableFuture<Void> poolIsFull = new CompletableFuture<>();
    CompletableFuture<Void> answered = new CompletableFuture<>();
    server.once(
        "tools/call",
        call -> {
          poolIsFull.get();
          call.ask("sampling/createMessage", QUESTION);
          answered.complete(null);
        });
    server.always("tools/call", Fault.ignore());
    int poolSize = 512;
    for (int call = 0; call < poolSize; call++) {
      connection.async().callTool("echo", Map.of("text", SIZEABLE));
    }
    eventually(() -> assertThat(server.received("tools/call")).hasSize(poolSize));

    poolIsFull.complete(null);

    eventually(() -> assertThat(answered).isDone());
  }

  @Test
  void largeCallsThatAreReadShareOneConnection() {
    connectThroughRelay(Way.HTTP_JSON_STATELESS);
    echo(connection, SIZEABLE);
    int sockets = fronts.connections();

    for (int call = 0; call < 20; call++) {
      assertThat(echo(connection, SIZEABLE)).isEqualTo(SIZEABLE);
    }

    // A reply may be delivered a moment before its connection is free again.
    assertThat(fronts.connections()).isLessThan(sockets + 5);
  }

  private static Handlers sampling(String answer) {
    return Handlers.builder()
        .sampling((name, question) -> completedFuture(SamplingResult.ofText("model", answer)))
        .build();
  }

  private URI start(Way way) {
    server = own(way.server().start());
    return way.config(server).build().url().orElseThrow();
  }

  private void connectThroughRelay(Way way) {
    connect(ServerConfig.remote("test", fronts.relay(start(way))));
  }

  private void connect(ServerConfig.Builder config) {
    connection = client.connect(config.build());
    port = config.build().url().orElseThrow().getPort();
  }

  private CompletableFuture<ToolResult> stallInACall() {
    fronts.stopReading();
    CompletableFuture<ToolResult> call = connection.async().callTool("echo", Map.of("text", LARGE));
    eventually(() -> assertThat(Sockets.unsentTo(port)).anyMatch(unsent -> unsent > 64 << 10));
    return call;
  }

  private void removeInACall() {
    CompletableFuture<ToolResult> call = stallInACall();
    client.remove("test");
    fails(ErrorCode.CLOSED, Delivery.UNKNOWN, call::join);
    eventually(() -> assertThat(Sockets.unsentTo(port)).isEmpty());
  }

  private void awaitNothingUnsent() {
    eventually(() -> assertThat(Sockets.unsentTo(port)).allMatch(unsent -> unsent == 0));
  }
}
