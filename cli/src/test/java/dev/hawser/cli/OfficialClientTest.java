package dev.hawser.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.conformance.Partners;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The official TypeScript client uses two third-party servers through {@code hawser serve}. */
class OfficialClientTest {
  private static final Map<String, String> SCRIPTS =
      Map.of("everything", Partners.EVERYTHING, "stateless", "stateless-server.js");

  @TempDir static Path folder;
  private static Path config;
  @AutoClose private static Serving gateway;

  @BeforeAll
  static void serve() throws Exception {
    Partners.install();
    config =
        Serving.config(
            folder,
            Map.of(
                "everything",
                Partners.node(SCRIPTS.get("everything"), "stdio"),
                "stateless",
                Partners.node(SCRIPTS.get("stateless"), "stdio")));
    gateway = new Serving(config, Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "http,legacy,everything",
    "http,modern,stateless",
    "sse,legacy,stateless",
    "stdio,legacy,everything"
  })
  void itOutlivesAServerThatIsKilledInMidCall(String front, String era, String victim)
      throws Exception {
    List<String> command = new ArrayList<>(Partners.node("gateway-client.js", era, victim, front));
    command.addAll(
        switch (front) {
          case "http" -> List.of(gateway.url.toString());
          case "sse" -> List.of(gateway.url.resolve("/sse").toString());
          default -> Serving.command(config);
        });
    Path log = folder.resolve("client.log");
    Process client = new ProcessBuilder(command).redirectError(log.toFile()).start();
    try {
      assertThat(nextLine(client)).as(Files.readString(log)).isEqualTo("kill");
      List<ProcessHandle> victims =
          (front.equals("stdio") ? client : gateway.process)
              .descendants()
              .filter(
                  process -> process.info().commandLine().orElse("").contains(SCRIPTS.get(victim)))
              .toList();
      assertThat(victims).isNotEmpty();
      victims.forEach(ProcessHandle::destroyForcibly);

      assertThat(nextLine(client)).as(Files.readString(log)).isEqualTo("done");
      assertThat(client.waitFor()).isZero();
    } finally {
      client.descendants().forEach(ProcessHandle::destroyForcibly);
      client.destroyForcibly();
    }
  }

  /** A read of a pipe ignores the test's own timeout. */
  private static String nextLine(Process client) throws Exception {
    return CompletableFuture.supplyAsync(() -> client.inputReader().lines().findFirst().orElse(""))
        .get(1, TimeUnit.MINUTES);
  }
}
