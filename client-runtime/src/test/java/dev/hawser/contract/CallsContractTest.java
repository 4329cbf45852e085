package dev.hawser.contract;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.api.CallOptions;
import dev.hawser.api.CompletionRequest;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleSnapshot;
import dev.hawser.api.Limits;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.PhaseChange;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Fault;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CallsContractTest extends Contract {
  record Pair(BigDecimal a, long b) {}

  record Sum(BigDecimal sum) {}

  @Test
  void negotiatesAndWalksTheUsualPhases() {
    McpConnection connection = connect();

    LifecycleSnapshot state = connection.lifecycle();
    assertThat(state.phase()).isEqualTo(Phase.READY);
    assertThat(state.generation()).isEqualTo(1);
    assertThat(state.transport()).contains(way.transport);
    assertThat(state.protocolVersion()).contains(way.version);
    assertThat(state.childPid().isPresent()).isEqualTo(way.transport == TransportKind.STDIO);
    assertThat(connection.catalog().server().orElseThrow().name()).isEqualTo("hawser-testkit");

    client.close();
    assertThat(events.phases)
        .extracting(PhaseChange::to)
        .containsExactly(
            Phase.CONNECTING,
            Phase.INITIALIZING,
            Phase.DISCOVERING,
            Phase.READY,
            Phase.DISCONNECTING,
            Phase.IDLE);
    assertThat(events.deviations).isEmpty();
    assertThat(connection.lifecycle().counters().pending()).isZero();
  }

  @Test
  void callsToolsWithMapsAndRecordsAndLosesNoCharacterOrDigit() {
    McpConnection connection = connect();
    String text = "é中😀 \"quoted\" \\ \n\r\u0000\u2028";

    assertThat(echo(connection, text)).isEqualTo(text);
    ToolResult sum =
        connection.callTool(
            "add", new Pair(new BigDecimal("0.12345678901234567890123"), Long.MAX_VALUE));
    assertThat(Json.convert(sum.structuredContent().orElseThrow(), Sum.class).sum())
        .isEqualTo(new BigDecimal("9223372036854775807.12345678901234567890123"));
  }

  @Test
  void carriesMegabytesBothWays() {
    String text = "naïve 中文 ".repeat(300_000);

    assertThat(echo(connect(), text)).isEqualTo(text);
  }

  @Test
  void readsResourcesGetsPromptsAndCompletes() {
    McpConnection connection = connect();

    assertThat(connection.readResource("sample://knots/bowline").text())
        .isEqualTo("How to tie a bowline");
    assertThat(connection.readResource("sample://bytes").contents().get(0).blob().orElseThrow())
        .containsExactly(0, 1, -2, -1);
    assertThat(
            connection
                .getPrompt("explain", Map.of("word", "hawser"))
                .messages()
                .get(0)
                .content()
                .text())
        .contains("What is a hawser?");
    assertThat(connection.complete(CompletionRequest.forPrompt("explain", "word", "bo")).values())
        .containsExactly("bollard", "bowline");
  }

  @Test
  void sendsARawRequestWithTheCallersMeta() {
    server.once(
        "acme/measure",
        request -> request.reply(Map.of("length", request.request().params().get("rope"))));

    Map<String, Object> result =
        connect()
            .request(
                "acme/measure",
                Map.of("rope", 12),
                CallOptions.builder().meta(Map.of("acme/trace", "t-1")).build());

    assertThat(result).containsEntry("length", 12);
    assertThat(server.received("acme/measure").get(0).params().get("_meta").toString())
        .contains("acme/trace=t-1");
  }

  @Test
  void aFailedToolIsAResultAndAJsonRpcErrorIsAnException() {
    McpConnection connection = connect();

    assertThat(connection.callTool("fail", Map.of()).isError()).isTrue();
    McpException unknownTool =
        fails(
            ErrorCode.RPC_ERROR, Delivery.ANSWERED, () -> connection.callTool("absent", Map.of()));
    assertThat(unknownTool.rpcError().orElseThrow().code()).isEqualTo(-32602);
    assertThat(unknownTool.server()).isEqualTo("test");
    assertThat(
            fails(
                    ErrorCode.RPC_ERROR,
                    Delivery.ANSWERED,
                    () -> connection.request("acme/absent", Map.of()))
                .rpcError()
                .orElseThrow()
                .code())
        .isEqualTo(-32601);
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void concurrentCallsEachGetTheirOwnAnswerOnTheCallbackExecutor() {
    McpConnection connection = connect();
    CompletableFuture<Exchange> held = holdNextCall();
    CompletableFuture<String> thread =
        connection
            .async()
            .callTool("echo", Map.of("text", "held"))
            .thenApply(result -> Thread.currentThread().getName());
    held.join();

    List<CompletableFuture<ToolResult>> calls =
        IntStream.range(0, 100)
            .mapToObj(i -> connection.async().callTool("echo", Map.of("text", "call " + i)))
            .toList();

    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i).join().text()).isEqualTo("call " + i);
    }
    held.join().replyText("released");
    assertThat(thread.join()).startsWith("hawser-callback");
  }

  @Test
  void progressArrivesInOrder() {
    List<String> seen = new CopyOnWriteArrayList<>();

    connect()
        .callTool(
            "count",
            Map.of("steps", 3, "millis", 0),
            CallOptions.builder()
                .onProgress(
                    progress ->
                        seen.add(
                            progress.progress()
                                + "/"
                                + progress.total().orElseThrow()
                                + " "
                                + progress.message().orElseThrow()))
                .build());

    eventually(
        () ->
            assertThat(seen).containsExactly("1.0/3.0 step 1", "2.0/3.0 step 2", "3.0/3.0 step 3"));
  }

  @Test
  void aSilentToolTimesOutAndIsCancelledOnTheServer() throws Exception {
    McpConnection connection = connect();
    CompletableFuture<Exchange> held = holdNextCall();

    fails(
        ErrorCode.IDLE_TIMEOUT,
        Delivery.UNKNOWN,
        () ->
            connection.callTool(
                "echo",
                Map.of(),
                CallOptions.builder().idleTimeout(Duration.ofMillis(500)).build()));

    assertThat(held.join().awaitCancellation(Checks.PATIENCE)).isTrue();
    assertThat(echo(connection, "alive")).isEqualTo("alive");
  }

  @Test
  void cancellingTheFutureCancelsOnTheServerAndKeepsTheDelivery() throws Exception {
    McpConnection connection = connect();
    CompletableFuture<Exchange> held = holdNextCall();
    CompletableFuture<ToolResult> call =
        connection.async().callTool("echo", Map.of(), CallOptions.builder().key("step-7").build());
    held.join();
    assertThat(connection.lifecycle().pendingCalls())
        .extracting(open -> open.key().orElseThrow())
        .containsExactly("step-7");

    assertThat(call.cancel(true)).isTrue();

    fails(ErrorCode.CANCELLED, Delivery.UNKNOWN, call::join);
    assertThat(held.join().awaitCancellation(Checks.PATIENCE)).isTrue();
    boolean byClosing = way.transport == TransportKind.HTTP && way.version.isStateless();
    assertThat(server.received("notifications/cancelled")).hasSize(byClosing ? 0 : 1);
    assertThat(connection.lifecycle().pendingCalls()).isEmpty();
  }

  @Test
  void interruptingTheCallerCancelsOnTheServer() throws Exception {
    McpConnection connection = connect();
    CompletableFuture<Exchange> held = holdNextCall();
    held.thenRun(Thread.currentThread()::interrupt);

    fails(ErrorCode.CANCELLED, Delivery.UNKNOWN, () -> connection.callTool("echo", Map.of()));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(held.join().awaitCancellation(Checks.PATIENCE)).isTrue();
  }

  @Test
  void aDuplicateReplyIsCountedAndNeverDelivered() {
    McpConnection connection = connect();
    server.once("tools/call", Fault.duplicate());

    assertThat(echo(connection, "first")).isEqualTo("first");

    eventually(() -> assertThat(events.deviationKinds()).containsExactly("duplicate-reply"));
    assertThat(connection.lifecycle().counters().duplicateReplies()).isEqualTo(1);
    assertThat(echo(connection, "second")).isEqualTo("second");
  }

  @Test
  void aDelayedReplyArrivesAndADroppedOneEndsAtItsDeadline() {
    McpConnection connection = connect();
    server.once("tools/call", Fault.delay(Duration.ofMillis(20)));
    server.once("tools/call", Fault.drop());

    assertThat(echo(connection, "late")).isEqualTo("late");
    fails(
        ErrorCode.TIMEOUT,
        Delivery.UNKNOWN,
        () ->
            connection.callTool(
                "note",
                Map.of("text", "it ran"),
                CallOptions.builder().timeout(Duration.ofMillis(500)).build()));

    eventually(() -> assertThat(connection.readResource(NOTES).text()).isEqualTo("it ran"));
  }

  @Test
  void aCorruptReplyFailsItsCallAtOnceAndNoOther() {
    McpConnection connection = connect();
    server.once("tools/call", Fault.corrupt());

    fails(ErrorCode.PROTOCOL_VIOLATION, Delivery.UNKNOWN, () -> echo(connection, "lost"));

    assertThat(echo(connection, "next")).isEqualTo("next");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void noiseIsSkippedAndAnIdThatComesBackAsAStringIsMatched() {
    server.once(
        "tools/call",
        call -> {
          call.sendRaw("starting up");
          call.sendRaw("{\"level\":\"info\",\"id\":1}");
          call.sendRaw("{\"jsonrpc\":\"2.0\",\"id\":987654,\"result\":{}}");
          call.proceed(reply -> List.of(reply.replaceFirst("\"id\":(\\d+)", "\"id\":\"$1\"")));
        });

    assertThat(echo(connect(), "heard")).isEqualTo("heard");

    eventually(
        () ->
            assertThat(events.deviationKinds())
                .containsExactly("not-json-rpc", "not-json-rpc", "unmatched-reply"));
  }

  @Test
  void aMessageOverTheLimitIsRefusedByName() {
    McpConnection connection =
        client.connect(config().limits(Limits.builder().maxMessageBytes(100_000).build()).build());

    assertThat(
            fails(
                ErrorCode.LIMIT_EXCEEDED,
                Delivery.UNKNOWN,
                () -> echo(connection, "x".repeat(200_000))))
        .hasMessageContaining("maxMessageBytes");

    assertThat(echo(connection, "small")).isEqualTo("small");
    assertThat(connection.lifecycle().generation())
        .isEqualTo(way.transport == TransportKind.HTTP ? 1 : 2);
  }

  @Test
  void aCallPastThePendingLimitIsRefusedUnsent() {
    McpConnection connection =
        client.connect(config().limits(Limits.builder().maxPendingCalls(1).build()).build());
    CompletableFuture<Exchange> held = holdNextCall();
    CompletableFuture<ToolResult> first = connection.async().callTool("echo", Map.of());

    fails(ErrorCode.BACKPRESSURE, Delivery.NOT_SENT, () -> echo(connection, "second"));

    held.join().replyText("done");
    assertThat(first.join().text()).isEqualTo("done");
    assertThat(echo(connection, "third")).isEqualTo("third");
    assertThat(server.received("tools/call")).hasSize(2);
  }

  @Test
  void closingTheClientFailsWhatIsInFlightAndWhatComesAfter() {
    McpConnection connection = connect();
    CompletableFuture<Exchange> held = holdNextCall();
    CompletableFuture<ToolResult> call = connection.async().callTool("echo", Map.of());
    held.join();

    client.close();

    fails(ErrorCode.CLOSED, Delivery.UNKNOWN, call::join);
    fails(ErrorCode.CLOSED, Delivery.NOT_SENT, () -> echo(connection, "late"));
    fails(ErrorCode.CLOSED, Delivery.NOT_SENT, connection::tools);
    fails(
        ErrorCode.CLOSED,
        Delivery.NOT_SENT,
        () -> connection.awaitPhase(Phase.READY, Checks.PATIENCE));
    assertThat(ProcessHandle.current().descendants()).isEmpty();
  }
}
