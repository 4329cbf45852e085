package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.OpenCall;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.StoredLifecycle;
import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.lifecycle.internal.Postgres;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Harnesses in real JVMs, on real databases. */
class DurableLifecycleTest extends ClientFixture {
  enum Store {
    SQLITE,
    POSTGRES
  }

  @TempDir Path folder;
  private TestServer server;
  private Postgres postgres;

  @BeforeEach
  void startServer() {
    server = own(TestServer.builder().start());
    server.offering().tool("hang", Fault.ignore());
  }

  @ParameterizedTest
  @EnumSource(Store.class)
  void theSuccessorOfAKilledHarnessListsItsOpenCallsRestoresItsSubscriptionsAndEndsItsChild(
      Store kind) throws Exception {
    String store = open(kind);
    // A wrapper that outlives its server, as one that ignores the end of its input would.
    List<String> command =
        Stream.concat(
                Stream.of("sh", "-c", "\"$@\"; exec sleep 600", "wrapper"),
                server.command().stream())
            .toList();
    HarnessProcess first = own(new HarnessProcess(store, command));
    assertThat(
            List.of(
                first.ask("subscribe " + NOTES),
                first.ask("call finished"),
                first.ask("start step-1"),
                first.ask("start step-2")))
        .containsExactly(NOTES, "finished", "started", "started");
    eventually(() -> assertThat(server.received("tools/call")).hasSize(3));
    ProcessHandle orphan = first.process.children().findFirst().orElseThrow();
    own(orphan::destroyForcibly);

    first.close();
    eventually(() -> assertThat(server.subscriptions()).isEmpty());
    assertThat(orphan.info().command()).isPresent();
    McpClient successor = own(HarnessProcess.client(store).listener(events).build());
    McpConnection connection =
        successor.connect(
            HarnessProcess.config(command).toBuilder()
                .timeouts(Timeouts.builder().stop(Duration.ofMillis(200)).build())
                .build());

    List<OpenCall> recovered = connection.lifecycle().recoveredCalls();
    assertThat(recovered)
        .extracting(call -> call.tool().orElseThrow() + " " + call.key().orElseThrow())
        .containsExactly("hang step-1", "hang step-2");
    assertThat(connection.lifecycle().generation()).isEqualTo(2);
    assertThat(server.subscriptions()).containsExactly(NOTES);
    server.offering().touch(NOTES);
    eventually(
        () ->
            assertThat(events.updates)
                .containsExactly(ResourceUpdate.of(NOTES, true), ResourceUpdate.of(NOTES, false)));
    eventually(() -> assertThat(orphan.info().command()).isEmpty());
    connection.acknowledge(recovered.get(0));
    assertThat(successor.storedLifecycles().get(0).openCalls()).containsExactly(recovered.get(1));
    assertThat(server.received("tools/call")).hasSize(3);
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("canary", "StdioRelay");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Store.class)
  void aHarnessThatWasTakenOverSendsNothingNewAndDoesNotFightBack(Store kind) throws Exception {
    String store = open(kind);
    HarnessProcess first = own(new HarnessProcess(store, server.command()));
    assertThat(first.ask("start step-1")).isEqualTo("started");
    eventually(() -> assertThat(server.received("tools/call")).hasSize(1));

    McpClient second = own(HarnessProcess.client(store).build());
    McpConnection connection = second.connect(HarnessProcess.config(server.command()));

    assertThat(first.ask("call too-late")).isEqualTo("FENCED NOT_SENT");
    assertThat(connection.lifecycle().recoveredCalls())
        .extracting(call -> call.key().orElseThrow())
        .containsExactly("step-1");
    eventually(() -> assertThat(first.process.descendants()).isEmpty());
    assertThat(List.of(first.ask("status"), first.ask("call later-still")))
        .containsExactly("FAILED 1", "FENCED NOT_SENT");
    assertThat(echo(connection, "owner")).isEqualTo("owner");
    assertThat(second.storedLifecycles().get(0).ownerPid())
        .isEqualTo(ProcessHandle.current().pid());
    assertThat(server.received("tools/call")).hasSize(2);
  }

  @Test
  void postgresRestartedInMidRunLosesNoCommittedRecord() throws Exception {
    McpClient harness = own(HarnessProcess.client(open(Store.POSTGRES)).build());
    McpConnection connection = harness.connect(Way.config(TransportKind.HTTP, server).build());
    connection.subscribe(NOTES, update -> {});
    connection.async().callTool("hang", Map.of(), CallOptions.builder().key("open").build());
    CompletableFuture<Exchange> held = new CompletableFuture<>();
    server.offering().tool("held", held::complete);
    CompletableFuture<ToolResult> answeredMeanwhile = connection.async().callTool("held", Map.of());
    held.join();

    postgres.crash();
    held.join().replyText("delivered");
    assertThat(answeredMeanwhile.join().text()).isEqualTo("delivered");
    fails(ErrorCode.STORE, Delivery.NOT_SENT, () -> echo(connection, "refused"));
    assertThat(connection.readResource(NOTES).text()).isNotEmpty();
    postgres.start();

    assertThat(echo(connection, "again")).isEqualTo("again");
    StoredLifecycle stored = harness.storedLifecycles().get(0);
    assertThat(stored.openCalls()).extracting(OpenCall::key).containsExactly(Optional.of("open"));
    assertThat(stored.subscriptions()).containsExactly(NOTES);
    assertThat(stored.generation()).isEqualTo(1);
    assertThat(server.received("tools/call")).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"SQLITE,2025-11-25", "SQLITE,2026-07-28", "POSTGRES,2026-07-28"})
  void aHarnessKilledDuringATaskCollectsItsResultAfterItsRestart(Store kind, String revision)
      throws Exception {
    String store = open(kind);
    TestServer remote = own(TestServer.builder().revisions(revision).start());
    CountDownLatch finish = new CountDownLatch(1);
    AtomicInteger runs = new AtomicInteger();
    remote
        .offering()
        .taskTool(
            "slow",
            call -> {
              int run = runs.incrementAndGet();
              finish.await();
              call.replyText("run " + run);
            });
    List<String> target = List.of(remote.httpUrl().toString());
    HarnessProcess first = own(new HarnessProcess(store, target));
    assertThat(first.ask("task step-1")).isEqualTo("working");
    first.close();
    finish.countDown();

    McpClient successor = own(HarnessProcess.client(store).build());
    McpConnection connection = successor.connect(HarnessProcess.config(target));
    OpenCall open = connection.lifecycle().recoveredCalls().get(0);

    assertThat(open.key()).contains("step-1");
    assertThat(
            connection
                .resumeTask(open.taskId().orElseThrow(), CallOptions.defaults())
                .result()
                .get()
                .text())
        .isEqualTo("run 1");
    assertThat(runs).hasValue(1);
    assertThat(remote.received("tools/call")).hasSize(1);
    assertThat(successor.storedLifecycles().get(0).openCalls()).isEmpty();
  }

  private String open(Store kind) throws Exception {
    if (kind == Store.SQLITE) {
      return folder.resolve("state.db").toString();
    }
    postgres = own(new Postgres());
    return postgres.newSchema();
  }
}
