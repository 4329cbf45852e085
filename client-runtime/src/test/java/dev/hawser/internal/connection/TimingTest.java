package dev.hawser.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.RetryPolicy;
import dev.hawser.api.Subscription;
import dev.hawser.api.model.ResourceResult;
import dev.hawser.api.model.ToolResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest extends VirtualFixture {
  private static final long MINUTE = 60_000;

  @Test
  void aLostConnectionIsRetriedAtOnceAndThenFrom250MillisDoublingTo30Seconds() {
    add(stdio());

    server.down = true;
    server.crash();
    pass(2 * MINUTE);

    assertThat(gapsBetweenDials())
        .startsWith(0L, 250L, 500L, 1000L, 2000L, 4000L, 8000L, 16_000L, 30_000L, 30_000L);
  }

  @ParameterizedTest
  @CsvSource({"0,200", "1,300"})
  void theWaitsHaveJitter(double draw, long firstWait) {
    random = draw;
    server.down = true;

    add(stdio());
    pass(310);

    assertThat(gapsBetweenDials()).containsExactly(firstWait);
  }

  @Test
  void theCountResetsOnlyAfterTenSecondsOfReady() {
    add(stdio());

    for (long uptime : new long[] {100, 9999, 10_250}) {
      pass(uptime);
      server.crash();
    }
    pass(0);

    assertThat(gapsBetweenDials()).containsExactly(100L, 9999L + 250, 10_000L);
  }

  @Test
  void callsWaitUntilFiveFailuresOpenTheBreakerAndATrialClosesIt() {
    server.down = true;
    Connection connection = add(stdio());
    CompletableFuture<ToolResult> waiting = call(connection, "waiting", 0);

    pass(3749);
    assertThat(waiting).isNotDone();
    pass(1);
    assertThat(server.pipes).hasSize(5);
    assertThat(failed(ErrorCode.UNAVAILABLE, Delivery.NOT_SENT, waiting))
        .hasMessageContaining("the server is down");
    failed(ErrorCode.UNAVAILABLE, Delivery.NOT_SENT, call(connection, "refused", 0));

    server.down = false;
    pass(4000);
    assertThat(done(call(connection, "through", 0)).text()).isEqualTo("through");
    assertThat(server.runs).containsOnlyKeys("through");
  }

  @Test
  void aKnownFailureIsReportedAtOnceNeverAsATimeout() {
    Connection connection = add(stdio());
    CompletableFuture<ToolResult> running = call(connection, "running", MINUTE);

    server.crash();
    pass(0);

    failed(ErrorCode.CONNECTION_LOST, Delivery.UNKNOWN, running);
  }

  @Test
  void aCallThatWaitsInVainIsToldWhy() {
    server.down = true;
    CompletableFuture<ToolResult> waiting =
        add(stdio())
            .view()
            .async()
            .callTool(
                "work", work("a", 0), CallOptions.builder().timeout(Duration.ofSeconds(1)).build());

    pass(1000);

    assertThat(failed(ErrorCode.TIMEOUT, Delivery.NOT_SENT, waiting))
        .hasMessageContaining("the server is down");
  }

  @Test
  void onlyItsOwnProgressResetsACallsIdleTimer() {
    Connection connection = add(stdio());
    List<Object> ids = new ArrayList<>();
    server.script.put("tools/call", (pipe, id) -> ids.add(id));
    CompletableFuture<ToolResult> reporting = call(connection, "reporting", 0);
    CompletableFuture<ToolResult> silent = call(connection, "silent", 0);

    pass(5 * MINUTE - 1);
    assertThat(silent).as("a tool call is not under the ordinary timeout").isNotDone();
    progress(ids.get(0));
    pass(1);
    failed(ErrorCode.IDLE_TIMEOUT, Delivery.UNKNOWN, silent);
    assertThat(server.count("notifications/cancelled")).isEqualTo(1);

    for (int minute = 5; minute < 60; minute++) {
      assertThat(reporting).isNotDone();
      progress(ids.get(0));
      pass(MINUTE);
    }
    failed(ErrorCode.TIMEOUT, Delivery.UNKNOWN, reporting);
  }

  @Test
  void aRawToolCallHasAToolCallsTimeouts() {
    McpConnection connection = add(stdio()).view();
    CompletableFuture<?> raw =
        settled(
            connection
                .async()
                .request(
                    "tools/call", Map.of("name", "work", "arguments", work("raw", 10 * MINUTE))));

    pass(5 * MINUTE - 1);
    assertThat(raw).isNotDone();
    pass(1);

    failed(ErrorCode.IDLE_TIMEOUT, Delivery.UNKNOWN, raw);
  }

  @Test
  void aResultFollowsItsProgressAndALateReplyIsNoFault() {
    Connection connection = add(stdio());
    List<String> order = new ArrayList<>();
    server.script.put(
        "tools/call",
        (pipe, id) -> {
          progress(id);
          pipe.reply(id, Map.of());
        });
    settled(
        connection
            .view()
            .async()
            .callTool(
                "work",
                Map.of(),
                CallOptions.builder().onProgress(step -> order.add("progress")).build())
            .thenRun(() -> order.add("result")));
    assertThat(order).containsExactly("progress", "result");

    server.script.clear();
    call(connection, "late", 100).cancel(true);
    pass(100);
    assertThat(connection.lifecycle().counters().staleReplies()).isEqualTo(1);
    assertThat(events.deviations).isEmpty();
  }

  @Test
  void anOrdinaryRequestAndAnAttemptEachHaveThirtySeconds() {
    server.script.put("initialize", (pipe, id) -> {});
    Connection connection = add(stdio());
    pass(29_999);
    assertThat(connection.lifecycle().phase()).isEqualTo(Phase.INITIALIZING);
    server.script.clear();
    pass(1);
    assertThat(connection.lifecycle().lastFailure()).contains(ErrorCode.TIMEOUT);
    assertThat(server.count("notifications/cancelled"))
        .as("initialize is never cancelled")
        .isZero();

    pass(250);
    server.script.put("resources/read", (pipe, id) -> {});
    CompletableFuture<ResourceResult> read = connection.view().async().readResource("a:1");
    pass(29_999);
    assertThat(read).isNotDone();
    pass(1);
    failed(ErrorCode.TIMEOUT, Delivery.UNKNOWN, read);
  }

  @Test
  void aReadIsTriedThreeTimes250And500MillisApart() {
    Connection connection =
        add(stdio().retry(RetryPolicy.builder().stableAfter(Duration.ofMillis(1)).build()));
    List<Long> times = new ArrayList<>();
    server.script.put(
        "resources/read",
        (pipe, id) -> {
          times.add(time.nanoTime() / 1_000_000);
          pipe.cut();
        });

    CompletableFuture<ResourceResult> read = connection.view().async().readResource("a:1");
    pass(10_000);

    assertThat(times).containsExactly(0L, 250L, 750L);
    failed(ErrorCode.CONNECTION_LOST, Delivery.UNKNOWN, read);
  }

  @Test
  void deliveryNeverReturnsToNotSent() {
    Connection connection = add(stdio());
    CompletableFuture<ToolResult> idempotent =
        settled(
            connection
                .view()
                .async()
                .callTool(
                    "work", work("a", MINUTE), CallOptions.builder().idempotent(true).build()));

    server.down = true;
    server.crash();
    pass(10_000);

    failed(ErrorCode.UNAVAILABLE, Delivery.UNKNOWN, idempotent);
  }

  @Test
  void aRestoreThatTimesOutFailsTheAttemptAndKeepsTheSet() {
    Connection connection = add(stdio());
    Subscription subscription =
        done(settled(connection.view().async().subscribe("a:1", update -> {})));
    server.script.put("resources/subscribe", (pipe, id) -> {});

    server.crash();
    pass(29_000);
    assertThat(connection.lifecycle().phase()).isEqualTo(Phase.DISCOVERING);
    server.script.clear();
    pass(2000);

    assertThat(connection.lifecycle().generation()).isEqualTo(3);
    assertThat(server.lastPipe().watches("a:1")).isTrue();
    assertThat(subscription.isActive()).isTrue();
    assertThat(events.updates).containsExactly(ResourceUpdate.of("a:1", true));
  }

  @Test
  void aHalfOpenConnectionIsNoticedButAServerThatIgnoresPingIsLeftAlone() {
    server.script.put("ping", (pipe, id) -> {});
    Connection connection = add(remote());
    pass(60 * MINUTE);
    assertThat(server.count("ping")).isPositive();
    assertThat(connection.lifecycle().generation()).isEqualTo(1);

    server.lastPipe().halfOpen = true;
    pass(90_000);

    assertThat(connection.lifecycle().generation()).isEqualTo(2);
    assertThat(connection.lifecycle().lastError().orElseThrow())
        .hasMessageContaining("nothing has arrived");
  }

  @Test
  void aServerThatIsSilentWhileItRunsAToolHasAsLongAsTheTool() {
    Connection connection = add(remote());
    List.of("ping", "tools/list").forEach(method -> server.script.put(method, (pipe, id) -> {}));

    CompletableFuture<ToolResult> busy =
        connection
            .view()
            .async()
            .callTool(
                "work",
                work("busy", 20 * MINUTE),
                CallOptions.builder().idleTimeout(Duration.ofMinutes(30)).build());
    pass(20 * MINUTE);

    assertThat(done(busy).text()).isEqualTo("busy");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  private void progress(Object token) {
    server
        .lastPipe()
        .notify("notifications/progress", Map.of("progressToken", token, "progress", 1));
  }

  private List<Long> gapsBetweenDials() {
    return IntStream.range(1, server.pipes.size())
        .mapToObj(
            i -> (server.pipes.get(i).openedAt - server.pipes.get(i - 1).openedAt) / 1_000_000)
        .toList();
  }
}
