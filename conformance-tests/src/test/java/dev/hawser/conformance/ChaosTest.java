package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.RetryPolicy;
import dev.hawser.api.ServerConfig;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Thirty-two callers, while a real server is killed or cut off again and again. {@code
 * -Dchaos.faults} sets how often.
 */
class ChaosTest extends ClientFixture {
  private static final int FAULTS = Integer.getInteger("chaos.faults", 4);
  private static final int CALLERS = 32;
  private static final int MOST_CALLS = 5_000_000;
  private static final String TICKS = "test://ticks";

  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();
  private final Map<Integer, Delivery> failures = new ConcurrentHashMap<>();
  private final AtomicInteger calls = new AtomicInteger();
  private final AtomicInteger successes = new AtomicInteger();
  private final AtomicBoolean over = new AtomicBoolean();

  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
  }

  @ParameterizedTest
  @CsvSource({
    "handshake,stdio",
    "handshake,http",
    "handshake,sse",
    "handshake,ws",
    "stateless,stdio",
    "stateless,http",
    "stateless,ws"
  })
  @Timeout(1200)
  void noCallHangsRunsTwiceOrRunsUnsentAndUpdatesFlowAfterEachRecovery(
      String era, String transport, @TempDir Path folder) throws Exception {
    Path log = folder.resolve("runs.log");
    List<String> command = Partners.node("chaos-server.js", era, transport, log.toString());
    PartnerProcess process = transport.equals("stdio") ? null : own(new PartnerProcess(command));
    ServerConfig.Builder config =
        process == null
            ? ServerConfig.stdio("chaos", command)
            : ServerConfig.remote(
                "chaos", process.url(transport.equals("ws") ? "ws" : "http", "/mcp"));
    McpConnection server =
        client.connect(
            config
                .retry(
                    RetryPolicy.builder()
                        .initialBackoff(Duration.ofMillis(20))
                        .maxBackoff(Duration.ofMillis(100))
                        .build())
                .build());
    server.subscribe(TICKS, updates::add);
    ExecutorService threads = Executors.newFixedThreadPool(CALLERS);
    own(threads::shutdownNow);
    List<CompletableFuture<Void>> callers =
        Stream.generate(() -> CompletableFuture.runAsync(() -> keepCalling(server), threads))
            .limit(CALLERS)
            .toList();

    for (int fault = 0; fault < FAULTS; fault++) {
      int before = successes.get();
      eventually(() -> assertThat(successes).hasValueGreaterThan(before + CALLERS));
      updates.clear();
      strike(server, process, fault);
      awaitUpdate(true);
      awaitUpdate(false);
    }
    over.set(true);
    callers.forEach(CompletableFuture::join);

    List<Integer> runs = Files.readAllLines(log).stream().map(Integer::valueOf).toList();
    Set<Integer> ran = new HashSet<>(runs);
    assertThat(runs.size() - ran.size()).as("calls that ran twice").isZero();
    assertThat(ran.stream().filter(call -> failures.get(call) == Delivery.NOT_SENT))
        .as("calls that ran though reported NOT_SENT")
        .isEmpty();
    assertThat(
            IntStream.rangeClosed(1, calls.get())
                .filter(call -> !failures.containsKey(call) && !ran.contains(call)))
        .as("results of calls that never ran")
        .isEmpty();
    assertThat(failures).as("the faults met calls in flight").containsValue(Delivery.UNKNOWN);
    System.out.printf(
        "chaos %s %s: %d faults, %d calls, %d UNKNOWN, %d NOT_SENT%n",
        era,
        transport,
        FAULTS,
        calls.get(),
        Collections.frequency(failures.values(), Delivery.UNKNOWN),
        Collections.frequency(failures.values(), Delivery.NOT_SENT));
  }

  private static void strike(McpConnection server, PartnerProcess process, int fault)
      throws Exception {
    if (process == null) {
      ProcessHandle.of(server.lifecycle().childPid().orElseThrow()).orElseThrow().destroyForcibly();
    } else if (fault % 4 == 0) {
      process.close();
      process.start();
    } else {
      process.tell("cut");
    }
  }

  private void awaitUpdate(boolean resync) {
    eventually(
        () ->
            assertThat(
                    Stream.generate(updates::poll)
                        .takeWhile(Objects::nonNull)
                        .anyMatch(update -> update.isResync() == resync))
                .as("an update with resync %s", resync)
                .isTrue());
  }

  private void keepCalling(McpConnection server) {
    while (!over.get() && calls.get() < MOST_CALLS) {
      int call = calls.incrementAndGet();
      try {
        assertThat(
                server
                    .callTool(
                        "record",
                        Map.of("call", call),
                        CallOptions.builder().timeout(Checks.PATIENCE).build())
                    .text())
            .isEqualTo("" + call);
        successes.incrementAndGet();
      } catch (McpException e) {
        assertThat(e.code()).as("a call that hung: %s", e).isNotEqualTo(ErrorCode.TIMEOUT);
        failures.put(call, e.delivery());
        // Leaves the processor to the server that is starting.
        server.awaitPhase(Phase.READY, Checks.PATIENCE);
      }
    }
  }
}
