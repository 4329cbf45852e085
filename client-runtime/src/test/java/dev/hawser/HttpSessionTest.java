package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static dev.hawser.fixture.Checks.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.Subscription;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.HttpAnswer;
import dev.hawser.testkit.Received;
import dev.hawser.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streamable HTTP in the handshake era. */
class HttpSessionTest extends ClientFixture {
  private static final String SESSION = "mcp-session-id";

  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();
  private TestServer server;

  @Test
  void theSessionIdGoesWithEveryLaterRequestAndEndsWithDelete() {
    McpConnection connection = connect(builder -> builder);
    echo(connection, "hi");

    client.close();

    String session = server.httpRequests("notifications/initialized").get(0).headers().get(SESSION);
    assertThat(session).isNotEmpty();
    assertThat(server.httpRequests("initialize").get(0).headers())
        .doesNotContainKey(SESSION)
        .doesNotContainKey("upgrade");
    for (String method : List.of("tools/call", "GET", "DELETE")) {
      assertThat(server.httpRequests(method))
          .singleElement()
          .satisfies(
              request ->
                  assertThat(request.headers())
                      .containsEntry(SESSION, session)
                      .containsEntry("x-tenant", "blue"));
    }
  }

  @Test
  void aCutStreamIsResumedAndNothingIsRunOrHeardTwice() {
    McpConnection connection = connect(builder -> builder.resumable(true));
    List<Double> progress = new CopyOnWriteArrayList<>();
    server.once(
        "tools/call",
        call -> {
          call.progress(1, 2, "");
          eventually(() -> assertThat(progress).hasSize(1));
          call.cut();
          call.progress(2, 2, "");
          call.replyText("resumed");
        });

    ToolResult result =
        connection.callTool(
            "echo",
            Map.of(),
            CallOptions.builder().onProgress(step -> progress.add(step.progress())).build());

    assertThat(result.text()).isEqualTo("resumed");
    eventually(() -> assertThat(progress).containsExactly(1.0, 2.0));
    assertThat(server.received("tools/call")).hasSize(1);
    assertThat(server.httpRequests("GET").get(1).headers()).containsKey("last-event-id");
  }

  @Test
  void aCutStreamWithoutIdsFailsOnlyItsOwnCall() {
    McpConnection connection = connect(builder -> builder.streamedReplies(true));
    CompletableFuture<Exchange> other = new CompletableFuture<>();
    server.once("tools/call", other::complete);
    CompletableFuture<ToolResult> spared = connection.async().callTool("echo", Map.of());
    other.join();
    server.once("tools/call", Fault.cut());

    fails(ErrorCode.CONNECTION_LOST, Delivery.UNKNOWN, () -> echo(connection, "cut"));

    other.join().replyText("spared");
    assertThat(spared.join().text()).isEqualTo("spared");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void aCutPushStreamIsOpenedAgainAndResumed() throws Exception {
    McpConnection connection = connect(builder -> builder.resumable(true));
    connection.subscribe(NOTES, updates::add);
    server.offering().touch(NOTES);
    next(updates);

    server.cutConnections();

    assertThat(next(updates).isResync()).isTrue();
    server.offering().touch(NOTES);
    assertThat(next(updates).isResync()).isFalse();
    assertThat(server.httpRequests("GET").get(1).headers()).containsKey("last-event-id");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 404, 405})
  void aRefusedFirstGetMeansNoPushChannel(int status) {
    server = own(TestServer.builder().revisions("2025-11-25").start());
    server.interceptAlways("GET", HttpAnswer.status(status));
    McpConnection connection = client.connect(Way.config(TransportKind.HTTP, server).build());

    assertThat(connection.subscribe(NOTES, updates::add).hasPushChannel()).isFalse();
    assertThat(echo(connection, "still ready")).isEqualTo("still ready");
    assertThat(server.httpRequests("GET")).hasSize(1);
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE"})
  void anExpiredSessionCostsOneHandshakeAndNoCall(TransportKind transport) throws Exception {
    server = own(TestServer.builder().revisions("2025-11-25").start());
    McpConnection connection = client.connect(Way.config(transport, server).build());
    connection.subscribe(NOTES, updates::add);

    server.expireSessions();
    List<CompletableFuture<ToolResult>> calls =
        IntStream.range(0, 10)
            .mapToObj(i -> connection.async().callTool("echo", Map.of("text", "" + i)))
            .toList();

    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i).join().text()).isEqualTo("" + i);
    }
    assertThat(server.received("tools/call")).hasSize(10);
    assertThat(server.received("initialize")).hasSize(2);
    assertThat(server.subscriptions()).containsExactly(NOTES);
    assertThat(next(updates).isResync()).isTrue();
  }

  @Test
  void aRefusalThatNamesTheSessionIsSentOnceMoreAndNoOftener() {
    McpConnection connection = connect(builder -> builder);
    server.interceptAlways(
        "tools/call",
        HttpAnswer.status(400)
            .body(
                "application/json",
                "{\"jsonrpc\":\"2.0\",\"error\":{\"code\":-32000,\"message\":\"No valid session ID\"}}"));

    assertThat(
            fails(ErrorCode.CONNECTION_LOST, Delivery.NOT_SENT, () -> echo(connection, "refused")))
        .hasMessageContaining("No valid session ID");

    assertThat(server.httpRequests("tools/call")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      500 | session store is down | HTTP_STATUS | UNKNOWN
      400 | bad request | HTTP_STATUS | UNKNOWN
      400 | {"jsonrpc":"2.0","id":$id,"error":{"code":-32602,"message":"no such tmux session"}} | RPC_ERROR | ANSWERED
      500 | {"jsonrpc":"2.0","id":$id,"error":{"code":-32020,"message":"mismatch"}} | RPC_ERROR | ANSWERED
      401 | session needs a token | UNAUTHORIZED | NOT_SENT
      202 | accepted | PROTOCOL_VIOLATION | UNKNOWN
      302 | found | HTTP_STATUS | UNKNOWN
      303 | see other | HTTP_STATUS | UNKNOWN
      """)
  void noOtherAnswerLeadsToAResend(int status, String body, ErrorCode code, Delivery delivery) {
    McpConnection connection = connect(builder -> builder);
    server.interceptOnce(
        "tools/call",
        HttpAnswer.status(status).body("application/json", body).header("location", "/mcp"));

    assertThat(fails(code, delivery, () -> echo(connection, "once")).httpStatus()).hasValue(status);

    assertThat(server.httpRequests("tools/call")).hasSize(1);
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void aReadGetsThreeAttemptsAndARetryAfterPastItsDeadlineEndsThem() {
    McpConnection connection = connect(builder -> builder);
    server.interceptAlways("resources/read", HttpAnswer.status(503));
    fails(ErrorCode.HTTP_STATUS, Delivery.UNKNOWN, () -> connection.readResource(NOTES));
    assertThat(server.httpRequests("resources/read")).hasSize(3);

    server.interceptAlways("resources/read", HttpAnswer.status(429).header("retry-after", "3600"));
    assertThat(
            fails(ErrorCode.HTTP_STATUS, Delivery.UNKNOWN, () -> connection.readResource(NOTES))
                .retryAfter())
        .contains(Duration.ofHours(1));
    assertThat(server.httpRequests("resources/read")).hasSize(4);
  }

  @Test
  void aRedirectIsFollowedWithinTheOriginAlone() {
    McpConnection connection = connect(builder -> builder);
    TestServer elsewhere = own(TestServer.builder().start());

    server.interceptOnce("tools/call", HttpAnswer.status(307).header("location", "/mcp/"));
    assertThat(echo(connection, "followed")).isEqualTo("followed");

    server.interceptOnce(
        "tools/call", HttpAnswer.status(307).header("location", elsewhere.httpUrl().toString()));
    assertThat(fails(ErrorCode.HTTP_STATUS, Delivery.UNKNOWN, () -> echo(connection, "kept")))
        .hasMessageContaining("same origin");
    assertThat(elsewhere.httpRequests("tools/call")).isEmpty();
  }

  @Test
  void aMoveThatTheHandshakeMetIsRememberedForCalls() {
    server = own(TestServer.builder().revisions("2025-11-25").start());
    server.interceptOnce("initialize", HttpAnswer.status(301).header("location", "/absent"));

    assertThat(
            fails(
                ErrorCode.HTTP_STATUS,
                Delivery.NOT_SENT,
                () ->
                    client.connect(
                        Way.config(TransportKind.HTTP, server)
                            .transport(TransportKind.HTTP)
                            .build())))
        .hasMessageContaining("/absent");

    server.interceptOnce("initialize", HttpAnswer.status(301).header("location", "/mcp/"));
    McpConnection connection = client.connect(Way.config(TransportKind.HTTP, server).build());
    server.interceptOnce("tools/call", HttpAnswer.status(500));
    assertThat(fails(ErrorCode.HTTP_STATUS, Delivery.UNKNOWN, () -> echo(connection, "")))
        .hasMessageContaining("/mcp/ got");
  }

  @Test
  void aPassingErrorDuringARestoreDoesNotEndTheSubscription() {
    McpConnection connection = connect(builder -> builder);
    Subscription subscription = connection.subscribe(NOTES, updates::add);
    server.interceptOnce(
        "resources/subscribe",
        HttpAnswer.status(503)
            .body(
                "application/json",
                "{\"jsonrpc\":\"2.0\",\"id\":$id,\"error\":{\"code\":-32603,\"message\":\"warming up\"}}"));

    connection.reconnect();

    awaitGeneration(connection, 3);
    assertThat(subscription.isActive()).isTrue();
    eventually(() -> assertThat(server.subscriptions()).containsExactly(NOTES));
  }

  @Test
  void aReplyWhoseStreamStaysOpenSettlesAtOnce() {
    McpConnection connection = connect(builder -> builder);
    server.once(
        "tools/call",
        call ->
            call.sendRaw(
                "{\"jsonrpc\":\"2.0\",\"id\":"
                    + call.request().json().get("id")
                    + ",\"result\":{\"isError\":true}}"));

    assertThat(connection.callTool("echo", Map.of()).isError()).isTrue();
  }

  @Test
  void aServersPingIsAnsweredAndAnyOtherRequestRefusedWithItsOwnId() {
    McpConnection connection = connect(builder -> builder);
    server.once(
        "tools/call",
        call -> {
          call.sendRaw(
              "{\"jsonrpc\":\"2.0\",\"id\":"
                  + call.request().json().get("id")
                  + ",\"method\":\"ping\"}");
          call.sendRaw("{\"jsonrpc\":\"2.0\",\"id\":\"s-1\",\"method\":\"roots/list\"}");
          eventually(() -> assertThat(server.received("")).hasSize(2));
          call.replyText("done");
        });

    assertThat(echo(connection, "")).isEqualTo("done");

    Object id = server.received("tools/call").get(0).json().get("id");
    assertThat(server.received(""))
        .extracting(Received::json)
        .containsExactlyInAnyOrder(
            Map.of("jsonrpc", "2.0", "id", id, "result", Map.of()),
            Map.of(
                "jsonrpc",
                "2.0",
                "id",
                "s-1",
                "error",
                Map.of("code", -32601, "message", "Method not found")));
  }

  private McpConnection connect(UnaryOperator<TestServer.Builder> options) {
    server = own(options.apply(TestServer.builder().revisions("2025-11-25")).start());
    return client.connect(
        Way.config(TransportKind.HTTP, server).header("X-Tenant", "blue").build());
  }
}
