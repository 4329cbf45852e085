package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Hawser;
import dev.hawser.Json;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeCommandTest {
  private static final String CALLING_SCRIPT =
      """
        {"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
        {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"a__fail"}}
        """;
  private static final String TOKEN = "a-token-for-these-tests";

  @TempDir Path folder;
  @AutoClose private final TestServer server = TestServer.builder().start();
  private Path config;

  @BeforeEach
  void configure() throws IOException {
    config = Serving.config(folder, Map.of("a", server.command()));
  }

  @Test
  void sigtermLetsACallToAChildFinishAndThenEndsTheChild() throws Exception {
    BlockingQueue<Exchange> calls = new LinkedBlockingQueue<>();
    server.once("tools/call", calls::add);
    Path token = Files.writeString(folder.resolve("token"), TOKEN + "\n");
    try (Serving gateway =
            new Serving(
                config, Map.of(), "--token-file", token.toString(), "--drain-timeout", "1m");
        McpClient client = Hawser.builder().build()) {
      McpConnection front =
          client.connect(
              ServerConfig.remote("gateway", gateway.url)
                  .header("Authorization", "Bearer " + TOKEN)
                  .build());
      CompletableFuture<ToolResult> inFlight = front.async().callTool("a__fail", Map.of());
      Exchange call = Checks.next(calls);
      List<ProcessHandle> children = gateway.process.descendants().toList();
      assertThat(
              Run.of("tools", "--url", gateway.url.toString(), "-H", "Authorization: Bearer wrong")
                  .err())
          .contains("UNAUTHORIZED");

      terminate(gateway, front);
      call.replyText("finished");

      assertThat(inFlight.get().text()).isEqualTo("finished");
      assertThat(gateway.process.waitFor()).isZero();
      assertThat(children).hasSize(1).noneMatch(ProcessHandle::isAlive);
      assertThat(folder.resolve("stderr")).hasContent("a: READY, generation 1");
    }
  }

  @Test
  void aSecondSigtermEndsTheDraining() throws Exception {
    BlockingQueue<Exchange> calls = new LinkedBlockingQueue<>();
    server.once("tools/call", calls::add);
    Files.writeString(
        config,
        Json.write(Map.of("mcpServers", Map.of("a", Map.of("url", server.httpUrl().toString())))));
    try (Serving gateway =
            new Serving(config, Map.of("HOME", folder.toString()), "--drain-timeout", "1h");
        McpClient client = Hawser.builder().build()) {
      McpConnection front = client.connect(ServerConfig.remote("gateway", gateway.url).build());
      CompletableFuture<ToolResult> inFlight = front.async().callTool("a__fail", Map.of());
      Checks.next(calls);

      terminate(gateway, front);
      gateway.process.toHandle().destroy();

      assertThat(inFlight.get().text()).contains("CANCELLED", "the tool may have run");
      assertThat(gateway.process.waitFor()).isEqualTo(128 + 15);
    }
  }

  @Test
  void aSigtermAfterTheEndOfStdinLetsTheDrainingGoOn() throws Exception {
    BlockingQueue<Exchange> calls = new LinkedBlockingQueue<>();
    server.once("tools/call", calls::add);
    Process gateway =
        new ProcessBuilder(Serving.command(config, "--drain-timeout", "1m"))
            .redirectError(folder.resolve("stderr").toFile())
            .start();
    try {
      try (Writer stdin = gateway.outputWriter()) {
        stdin.write(CALLING_SCRIPT);
      }
      Exchange call = Checks.next(calls);

      gateway.toHandle().destroy();
      call.replyText("finished");

      assertThat(gateway.inputReader().lines()).anyMatch(line -> line.contains("finished"));
      assertThat(gateway.waitFor()).isZero();
    } finally {
      gateway.destroyForcibly();
    }
  }

  @Test
  void onStdioOnlyMessagesReachStdoutAndTheBudgetApplies() {
    server.once("tools/call", call -> call.replyText("x".repeat(1000)));

    Run run =
        Run.of(
            List.of("serve", "--config", config.toString(), "--result-budget", "200"),
            CALLING_SCRIPT.getBytes(UTF_8),
            true);

    assertThat(run.status()).isZero();
    assertThat(run.out().lines().map(Json::parseObject))
        .extracting(reply -> reply.get("id"))
        .containsExactlyInAnyOrder(1, 2);
    assertThat(run.out()).contains("2025-06-18", "shortened to fit 200");
  }

  @Test
  void aGatewayThatIsAmongItsOwnServersStartsNoThird() throws IOException {
    Serving.config(folder, Map.of("self", Serving.command(config)));

    try (Serving gateway = new Serving(config, Map.of())) {
      Checks.eventually(
          () -> assertThat(folder.resolve("stderr")).content().contains("among its own servers"));
      assertThat(gateway.process.isAlive()).isTrue();
    }
  }

  /** The port is that of the test server, so nothing is bound even if a rule is broken. */
  @ParameterizedTest
  @CsvSource({
    "--port PORT --bind 0.0.0.0,,needs a bearer token",
    "--port PORT --allow-host tunnel.example,,needs a bearer token",
    "--port PORT,short,at least 16",
    "--port PORT --allow-host tunnel.example," + TOKEN + ",cannot listen",
    "--port PORT --token-file absent," + TOKEN + ",cannot be read",
    "--port PORT --token " + TOKEN + ",,Unknown option",
    "--bind 127.0.0.1,,need --port",
    "--result-budget 5,,at least 200",
    "-- server,,from the configuration"
  })
  void aMistakeIsNamed(String options, String token, String complaint) {
    List<String> arguments = new ArrayList<>(List.of("serve", "--config", config.toString()));
    arguments.addAll(
        List.of(options.replace("PORT", Integer.toString(server.httpUrl().getPort())).split(" ")));
    Map<String, String> environment = new HashMap<>(Map.of("HOME", folder.toString()));
    environment.compute(ServeCommand.TOKEN, (name, absent) -> token);

    Run run = Run.of(arguments, new byte[0], false, environment);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(complaint);
  }

  /** Sends SIGTERM, and waits until new calls are refused. */
  private static void terminate(Serving gateway, McpConnection front) {
    gateway.process.toHandle().destroy();
    Checks.eventually(
        () ->
            assertThat(front.callTool("a__echo", Map.of("text", "")).text())
                .contains("shutting down"));
  }
}
