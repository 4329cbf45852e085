package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.CompletionRequest;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.fixture.ClientFixture;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The client against servers that others wrote. No revision or transport is given by hand. */
class ThirdPartyServersTest extends ClientFixture {
  private static final String DYNAMIC = "demo://resource/dynamic/text/1";
  private static final String COUNTER = "test://counter";

  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();
  private PartnerProcess process;

  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
  }

  @ParameterizedTest
  @EnumSource(names = {"STDIO", "HTTP", "SSE"})
  void serverEverything(TransportKind transport) throws Exception {
    McpConnection server = everything(transport);
    assertAgreed(server, transport, ProtocolVersion.V2025_11_25);

    assertThat(server.tools()).extracting(Tool::name).contains("echo", "get-sum");
    assertThat(server.callTool("get-sum", Map.of("a", 2, "b", 3)).text()).contains("5");
    assertThat(server.callTool("get-tiny-image", Map.of()).content())
        .anySatisfy(
            block -> assertThat(block.data().orElse(new byte[0])).startsWith(0x89, 'P', 'N', 'G'));
    assertThat(server.readResource(server.resources().get(0).uri()).text()).isNotEmpty();
    assertThat(server.resourceTemplates()).isNotEmpty();
    assertThat(
            server
                .getPrompt("args-prompt", Map.of("city", "Bergen"))
                .messages()
                .get(0)
                .content()
                .text()
                .orElseThrow())
        .contains("Bergen");
    assertThat(
            server
                .complete(CompletionRequest.forPrompt("completable-prompt", "department", "E"))
                .values())
        .containsExactly("Engineering");

    List<Double> progress = new CopyOnWriteArrayList<>();
    server.callTool(
        "trigger-long-running-operation",
        Map.of("duration", 0.3, "steps", 3),
        CallOptions.builder().onProgress(step -> progress.add(step.progress())).build());
    eventually(() -> assertThat(progress).containsExactly(1.0, 2.0, 3.0));

    server.subscribe(DYNAMIC, updates::add);
    server.callTool("toggle-subscriber-updates", Map.of());
    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(DYNAMIC, false));
    server.callTool("toggle-subscriber-updates", Map.of());
    assertThat(events.deviations).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE"})
  void serverEverythingRestartedUnderASubscription(TransportKind transport) throws Exception {
    McpConnection server = everything(transport);
    server.subscribe(DYNAMIC, updates::add);

    process.close();
    process.start();

    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(DYNAMIC, true));
    // This only makes the resource change; the server sends to the sessions that it knows to be
    // subscribed.
    server.callTool("toggle-subscriber-updates", Map.of());
    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(DYNAMIC, false));
  }

  @Test
  void serverFilesystem(@TempDir Path folder) throws IOException {
    McpConnection server =
        stdio(
            Partners.node(
                "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
                folder.toString()));
    Path file = folder.resolve("log.txt");

    assertThat(
            server
                .callTool("write_file", Map.of("path", file.toString(), "content", "é中\n"))
                .isError())
        .isFalse();

    assertThat(Files.readString(file)).isEqualTo("é中\n");
    assertThat(server.callTool("read_text_file", Map.of("path", file.toString())).text())
        .isEqualTo("é中\n");
    assertThat(
            server
                .callTool("read_text_file", Map.of("path", folder.resolve("absent").toString()))
                .isError())
        .isTrue();
  }

  @Test
  void supergatewayOverWebSocket() throws IOException {
    String child = String.join(" ", Partners.node(Partners.EVERYTHING, "stdio"));
    process =
        own(
            new PartnerProcess(
                Partners.node(
                    "node_modules/supergateway/dist/index.js",
                    "--stdio",
                    child,
                    "--outputTransport",
                    "ws",
                    "--port",
                    "$PORT")));

    McpConnection server = remote(process.url("ws", "/message"));

    assertAgreed(server, TransportKind.WEBSOCKET, ProtocolVersion.V2025_11_25);
    assertThat(server.callTool("get-sum", Map.of("a", 2, "b", 3)).text()).contains("5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdio", "http", "ws", "ws-without-subprotocol"})
  void aStatelessOnlyServerOnTheOfficialSdk(String mode) throws Exception {
    McpConnection server = stateless(mode);
    assertAgreed(
        server,
        TransportKind.of(mode.replaceFirst("-.*", "")).orElseThrow(),
        ProtocolVersion.V2026_07_28);

    assertThat(server.callTool("locate", Map.of("region", "Ålesund ")).text())
        .isEqualTo("in Ålesund ");
    assertThat(server.getPrompt("greet", Map.of("name", "crew")).messages().get(0).content().text())
        .contains("Hello, crew");
    List<Double> progress = new CopyOnWriteArrayList<>();
    server.subscribe(COUNTER, updates::add);
    server.callTool(
        "bump",
        Map.of(),
        CallOptions.builder().onProgress(step -> progress.add(step.progress())).build());
    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(COUNTER, false));
    assertThat(server.readResource(COUNTER).text()).isEqualTo("1");
    eventually(() -> assertThat(progress).containsExactly(1.0));

    CompletableFuture<Void> running = new CompletableFuture<>();
    CompletableFuture<ToolResult> waiting =
        server
            .async()
            .callTool(
                "wait",
                Map.of(),
                CallOptions.builder().onProgress(step -> running.complete(null)).build());
    running.join();
    waiting.cancel(true);
    eventually(
        () ->
            assertThat(server.readResource(COUNTER).text())
                .as("the counter, which a cancellation raises by 100")
                .isEqualTo("101"));
    assertThat(events.deviations).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"stdio", "http"})
  void theStatelessServerRestartedUnderASubscription(String mode) throws Exception {
    McpConnection server = stateless(mode);
    server.subscribe(COUNTER, updates::add);

    if (process == null) {
      ProcessHandle.of(server.lifecycle().childPid().orElseThrow()).orElseThrow().destroyForcibly();
    } else {
      process.close();
      process.start();
    }

    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(COUNTER, true));
    server.callTool("bump", Map.of());
    assertThat(next(updates)).isEqualTo(ResourceUpdate.of(COUNTER, false));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-11-05,STDIO",
    "2024-11-05,SSE",
    "2025-03-26,STDIO",
    "2025-03-26,HTTP",
    "2025-06-18,STDIO",
    "2025-06-18,HTTP"
  })
  void anOldSdk(String revision, TransportKind transport) throws IOException {
    List<String> command = Partners.node("old-sdk-server.js", revision, transport.id());

    McpConnection server =
        transport == TransportKind.STDIO
            ? stdio(command)
            : remote(own(new PartnerProcess(command)).url("http", "/mcp"));

    assertAgreed(server, transport, ProtocolVersion.of(revision).orElseThrow());
    assertThat(server.tools()).extracting(Tool::name).containsExactly("echo");
    assertThat(echo(server, "é中")).isEqualTo("é中");
  }

  @Test
  void theSuiteFindsTheTwoKnownFaultsOfServerEverythingAndNoOther() throws IOException {
    ServerConfig overHttp =
        ServerConfig.remote(
                "partner",
                own(new PartnerProcess(Partners.node(Partners.EVERYTHING, "streamableHttp")))
                    .url("http", "/mcp"))
            .build();
    ServerConfig overStdio =
        ServerConfig.stdio("partner", Partners.node(Partners.EVERYTHING, "stdio")).build();

    assertThat(
            Conformance.of(overHttp)
                .call("get-structured-content", Map.of("location", "Chicago"))
                .run()
                .results())
        .filteredOn(CheckResult::failsTheRun)
        .extracting(result -> result.check().id())
        .containsExactly("http.origin", "session.ended");
    assertThat(Conformance.of(overStdio).run().isSuccess()).isTrue();
  }

  private McpConnection everything(TransportKind transport) throws IOException {
    if (transport == TransportKind.STDIO) {
      return stdio(Partners.node(Partners.EVERYTHING, "stdio"));
    }
    process =
        own(
            new PartnerProcess(
                Partners.node(
                    Partners.EVERYTHING,
                    transport == TransportKind.HTTP ? "streamableHttp" : "sse")));
    return remote(process.url("http", transport == TransportKind.HTTP ? "/mcp" : "/sse"));
  }

  private McpConnection stateless(String mode) throws IOException {
    List<String> command = Partners.node("stateless-server.js", mode);
    if (mode.equals("stdio")) {
      return stdio(command);
    }
    process = own(new PartnerProcess(command));
    return remote(process.url(mode.equals("http") ? "http" : "ws", "/mcp"));
  }

  private McpConnection stdio(List<String> command) {
    return client.connect(ServerConfig.stdio("partner", command).build());
  }

  private McpConnection remote(URI url) {
    return client.connect(ServerConfig.remote("partner", url).build());
  }

  private static void assertAgreed(
      McpConnection server, TransportKind transport, ProtocolVersion version) {
    assertThat(server.lifecycle().transport()).contains(transport);
    assertThat(server.lifecycle().protocolVersion()).contains(version);
    assertThat(server.lifecycle().generation()).isEqualTo(1);
  }
}
