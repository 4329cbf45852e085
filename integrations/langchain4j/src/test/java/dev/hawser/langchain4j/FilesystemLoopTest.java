package dev.hawser.langchain4j;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import dev.hawser.conformance.Partners;
import dev.hawser.fixture.ClientFixture;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** LangChain4j's tool loop against a server that others wrote. */
class FilesystemLoopTest extends ClientFixture {
  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
  }

  @Test
  void theLoopOutlivesAServerThatIsKilledBetweenTurns(@TempDir Path folder) {
    McpConnection files =
        client.connect(
            ServerConfig.stdio(
                    "files",
                    Partners.node(
                        "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
                        folder.toString()))
                .build());
    long pid = files.lifecycle().childPid().orElseThrow();
    long generation = files.lifecycle().generation();
    Runnable kill =
        () -> {
          ProcessHandle.of(pid).orElseThrow().destroyForcibly();
          // A call written before the client has seen the exit would have an unknown outcome.
          eventually(() -> assertThat(files.lifecycle().lastError()).isPresent());
        };
    String path = folder.resolve("log.txt").toString();

    List<ToolExecutionResultMessage> results =
        new ScriptedModel()
            .call("files__write_file", Json.write(Map.of("path", path, "content", "é中")))
            .callAfter(kill, "files__read_text_file", Json.write(Map.of("path", path)))
            .call("files__read_text_file", Json.write(Map.of("path", path + ".absent")))
            .run(HawserToolProvider.of(client));

    assertThat(results)
        .extracting(ToolExecutionResultMessage::isError)
        .containsExactly(false, false, true);
    assertThat(results.get(0).text()).startsWith("Successfully wrote");
    assertThat(results.get(1).text()).isEqualTo("é中");
    assertThat(results.get(2).text()).startsWith("Error: ").contains("ENOENT");
    assertThat(files.lifecycle().generation()).isGreaterThan(generation);
    assertThat(files.lifecycle().childPid().orElseThrow()).isNotEqualTo(pid);
  }
}
