package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Catalog;
import dev.hawser.api.ConnectionListener;
import dev.hawser.api.Counters;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.ListKind;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * In a heap of 128 MiB, one server does its worst while a second on the same client must keep
 * answering.
 */
@ParameterizedClass
@EnumSource(TransportKind.class)
class HostileServersTest extends ClientFixture {
  @Parameter TransportKind transport;

  private final AtomicBoolean over = new AtomicBoolean();
  private CompletableFuture<Void> bystander;

  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(128 << 20);
    Partners.install();
  }

  @BeforeEach
  void startBystander() {
    McpConnection other =
        client.connect(
            ServerConfig.remote("bystander", own(TestServer.builder().start()).httpUrl()).build());
    bystander =
        CompletableFuture.runAsync(
            () -> {
              do {
                assertThat(
                        other
                            .async()
                            .callTool(
                                "count",
                                Map.of("steps", 1, "millis", 20),
                                CallOptions.builder().timeout(Checks.PATIENCE).build())
                            .join()
                            .isError())
                    .isFalse();
              } while (!over.get());
            },
            task -> new Thread(task).start());
  }

  @AfterEach
  void theBystanderKeptAnswering() {
    over.set(true);
    bystander.join();
  }

  @Test
  void whatIsTooLargeEndsAtItsLimit() throws IOException {
    McpConnection server = connect("", Timeouts.defaults());
    Map<String, String> attacks =
        new TreeMap<>(
            Map.of(
                "gibibyte",
                "maxMessageBytes",
                "deep",
                "maxJsonDepth",
                "tiny-values",
                "maxJsonValues"));
    if (transport == TransportKind.HTTP) {
      attacks.putAll(
          Map.of(
              "gibibyte-json",
              "maxMessageBytes",
              "gzip-json",
              "maxMessageBytes",
              "gzip",
              "maxMessageBytes",
              "gzip-comments",
              "maxMessageBytes"));
    }

    attacks.forEach(
        (attack, limit) -> {
          assertThat(
                  fails(
                      ErrorCode.LIMIT_EXCEEDED,
                      Delivery.UNKNOWN,
                      () -> server.callTool(attack, Map.of())))
              .as(attack)
              .hasMessageContaining(limit);
          assertThat(server.callTool("large", Map.of("size", 1)).text()).isEqualTo("x");
        });
  }

  @Test
  void aMessageThatDripsEndsInTime() throws IOException {
    McpConnection server =
        connect(
            "",
            Timeouts.builder()
                .message(Duration.ofMillis(1500))
                .toolIdle(Duration.ofSeconds(2))
                .build());
    boolean timedByMessage = transport == TransportKind.HTTP || transport == TransportKind.SSE;

    for (String attack :
        transport == TransportKind.HTTP ? List.of("drip", "drip-json") : List.of("drip")) {
      fails(
          timedByMessage ? ErrorCode.TIMEOUT : ErrorCode.IDLE_TIMEOUT,
          Delivery.UNKNOWN,
          () -> server.callTool(attack, Map.of()));
    }
  }

  @Test
  void anEndlessCursorOfLargePagesIsTruncated() throws IOException {
    Catalog catalog =
        connect("endless", Timeouts.builder().connect(Duration.ofMinutes(1)).build()).catalog();

    assertThat(catalog.isTruncated(ListKind.TOOLS)).isTrue();
    assertThat(catalog.tools()).hasSizeBetween(100, 1000);
  }

  @Test
  void aMillionNotificationsPastAListenerThatBlocksAreMergedOrDropped() throws IOException {
    McpConnection server = connect("", Timeouts.defaults());
    CompletableFuture<Void> release = new CompletableFuture<>();
    server.addListener(
        new ConnectionListener() {
          @Override
          public void onResourceUpdate(String name, ResourceUpdate update) {
            release.join();
          }
        });

    try {
      server.callTool("notifications", Map.of("count", 1_000_000));
      Counters counters = server.lifecycle().counters();
      assertThat(counters.mergedEvents() + counters.droppedEvents())
          .isBetween(990_000L, 1_000_000L);
    } finally {
      release.complete(null);
    }
  }

  @Test
  void aFloodOfRequestsAndOfStderrCostsNoCall() throws IOException {
    McpConnection server = connect("", Timeouts.defaults());

    assertThat(server.callTool("requests", Map.of("count", 200_000)).isError()).isFalse();
    if (transport == TransportKind.STDIO) {
      assertThat(server.callTool("stderr", Map.of()).isError()).isFalse();
      server.callTool("deaf", Map.of());
      CallOptions brief = CallOptions.builder().timeout(Duration.ofSeconds(1)).build();
      fails(
          ErrorCode.TIMEOUT,
          Delivery.UNKNOWN,
          () -> server.callTool("large", Map.of("padding", "x".repeat(4 << 20)), brief));
      fails(ErrorCode.TIMEOUT, Delivery.NOT_SENT, () -> server.callTool("large", Map.of(), brief));
    }
    assertThat(server.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void whatIsLargeButLegitimateWorks() throws IOException {
    McpConnection server = connect("many", Timeouts.defaults());
    AtomicLong lastProgress = new AtomicLong();

    assertThat(server.tools()).hasSize(5000);
    assertThat(server.callTool("large", Map.of("size", 10 << 20)).text().length())
        .isEqualTo(10 << 20);
    server.callTool(
        "progress",
        Map.of("count", 100_000),
        CallOptions.builder().onProgress(step -> lastProgress.set((long) step.progress())).build());
    eventually(() -> assertThat(lastProgress).hasValue(100_000));
    List<CompletableFuture<ToolResult>> calls =
        IntStream.range(0, 500)
            .mapToObj(i -> server.async().callTool("gather", Map.of("count", 500, "call", i)))
            .toList();
    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i).join().text()).isEqualTo("" + i);
    }
  }

  private McpConnection connect(String listing, Timeouts timeouts) throws IOException {
    List<String> command = Partners.node("hostile-server.js", transport.id(), listing);
    ServerConfig.Builder config =
        transport == TransportKind.STDIO
            ? ServerConfig.stdio("hostile", command)
            : ServerConfig.remote("hostile", own(new PartnerProcess(command)).url("http", "/"))
                .transport(transport);
    return client.connect(config.timeouts(timeouts).build());
  }
}
