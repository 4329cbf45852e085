package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Handlers;
import dev.hawser.api.LogLevel;
import dev.hawser.api.McpConnection;
import dev.hawser.api.OutputCheck;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.ToolTask;
import dev.hawser.api.model.ElicitationResult;
import dev.hawser.api.model.Root;
import dev.hawser.api.model.SamplingResult;
import dev.hawser.api.model.Tool;
import dev.hawser.fixture.ClientFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What servers that others wrote ask of the client. */
class ThirdPartyInputTest extends ClientFixture {
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> folder = new AtomicReference<>("/srv/first");
  private final Handlers handlers =
      Handlers.builder()
          .formElicitation(
              (server, form) -> {
                asked.add(form.message());
                return completedFuture(
                    ElicitationResult.accept(
                        form.message().contains("interpretations")
                            ? Map.of("interpretation", "snake")
                            : Map.of("name", "Ada")));
              })
          .urlElicitation(
              (server, page) -> {
                asked.add(page.url().orElseThrow().getHost());
                return completedFuture(ElicitationResult.accept());
              })
          .sampling(
              (server, request) ->
                  completedFuture(
                      SamplingResult.ofText("scripted", "Re: " + request.messages().get(0).text())))
          .roots(server -> completedFuture(List.of(Root.of(Path.of(folder.get())))))
          .build();

  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
  }

  @ParameterizedTest
  @CsvSource({"stdio,", "streamableHttp,/mcp", "sse,/sse"})
  void serverEverything(String mode, String path) throws Exception {
    McpConnection server = connect(Partners.node(Partners.EVERYTHING, mode), path);
    eventually(
        () ->
            assertThat(server.tools())
                .extracting(Tool::name)
                .contains("trigger-sampling-request", "simulate-research-query"));
    ToolTask research =
        server.startTool(
            "simulate-research-query",
            Map.of("topic", "python", "ambiguous", true),
            CallOptions.defaults());

    assertThat(research.status().orElseThrow().status()).isEqualTo("working");
    assertThat(server.callTool("trigger-sampling-request", Map.of("prompt", "knots")).text())
        .contains("Re: ", "knots", "scripted");
    assertThat(server.callTool("trigger-elicitation-request", Map.of()).text())
        .contains("Ada", "dark and stormy night");
    assertThat(
            server
                .callTool(
                    "trigger-url-elicitation",
                    Map.of("url", "https://pay.example/", "errorPath", true))
                .text())
        .contains("completed");
    assertThat(asked).containsSubsequence("modelcontextprotocol.io", "pay.example");
    assertThat(
            server
                .callTool("get-structured-content", Map.of("location", "Chicago"))
                .structuredContent())
        .isPresent();
    assertThat(server.callTool("get-roots-list", Map.of()).text()).contains("file:///srv/first");
    server.setLogLevel(LogLevel.DEBUG);
    folder.set("/srv/second");
    server.rootsChanged();
    eventually(
        () ->
            assertThat(server.callTool("get-roots-list", Map.of()).text())
                .contains("file:///srv/second"));
    eventually(
        () ->
            assertThat(events.logs)
                .anySatisfy(
                    log ->
                        assertThat(log.data().orElseThrow().toString()).contains("Roots updated")));
    assertThat(research.result().get().text()).contains("Research Report: python (snake)");
    assertThat(events.deviations).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"stdio,", "http,/mcp"})
  void theStatelessServerTakesSeveralRounds(String mode, String path) throws Exception {
    McpConnection server = connect(Partners.node("stateless-server.js", mode), path);

    assertThat(server.callTool("interview", Map.of()).text())
        .isEqualTo("Ada | Re: A motto for Ada | file:///srv/first");
    assertThat(server.lifecycle().receipts())
        .filteredOn(receipt -> receipt.method().equals("tools/call"))
        .hasSize(4);
  }

  private McpConnection connect(List<String> command, String path) throws IOException {
    ServerConfig.Builder config =
        path == null
            ? ServerConfig.stdio("partner", command)
            : ServerConfig.remote("partner", own(new PartnerProcess(command)).url("http", path));
    return client.connect(config.handlers(handlers).outputCheck(OutputCheck.STRICT).build());
  }
}
