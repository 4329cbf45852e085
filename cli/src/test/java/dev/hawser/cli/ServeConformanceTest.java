package dev.hawser.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** {@code hawser check --strict} passes against {@code hawser serve}, on every front. */
class ServeConformanceTest {
  private static final List<String> BOTH_ERAS = List.of("2025-11-25", "2026-07-28");

  @AutoClose("shutdownNow")
  private static final ExecutorService RUNS = Executors.newCachedThreadPool();

  @TempDir static Path folder;
  @AutoClose private static TestServer upstream;
  @AutoClose private static Serving gateway;
  private static Path config;

  @BeforeAll
  static void serve() throws IOException {
    upstream = TestServer.builder().revisions("2025-11-25").start();
    upstream
        .offering()
        .tool(
            Map.of(
                "name",
                "locate",
                "description",
                "Has a header, and structured content.",
                "inputSchema",
                Map.of(
                    "type",
                    "object",
                    "properties",
                    Map.of("region", Map.of("type", "string", "x-mcp-header", "Region"))),
                "outputSchema",
                Map.of("type", "object")),
            call ->
                call.reply(
                    Map.of(
                        "content",
                        List.of(Map.of("type", "text", "text", "{}")),
                        "structuredContent",
                        Map.of())));
    upstream
        .offering()
        .tool(
            Map.of(
                "name",
                "wait",
                "description",
                "Reports progress, and leaves time to cancel it.",
                "inputSchema",
                Map.of("type", "object")),
            call -> {
              call.progress(1, 2, "begun");
              call.progress(2, 2, "waiting");
              if (!call.awaitCancellation(Duration.ofMillis(800))) {
                call.replyText("Waited.");
              }
            });
    config = Serving.config(folder, Map.of("a", upstream.command()));
    gateway = new Serving(config, Map.of());
  }

  /** The runs mostly wait, so they all start at once. */
  @TestFactory
  List<DynamicTest> noCheckFails() {
    String overHttp = "headers.parameter session.ended subscriptions.id";
    return List.of(
        passes("stdio", BOTH_ERAS, "stdio.exits stdio.stdout subscriptions.id"),
        passes("/mcp", BOTH_ERAS, overHttp),
        passes("/servers/a/mcp", BOTH_ERAS, overHttp),
        passes("/mcp", List.of("2025-03-26"), "jsonrpc.batch"),
        passes("/sse", List.of("2024-11-05"), "sse.endpoint http.origin"));
  }

  /** Starts a run, in which the checks that are named must be judged and not skipped. */
  private static DynamicTest passes(String front, List<String> revisions, String judged) {
    String prefix = front.startsWith("/servers") ? "" : "a__";
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "check",
                "--strict",
                "--json",
                "--call",
                prefix + "wait={}",
                "--call",
                prefix + "locate={\"region\":\"north\"}"));
    if (revisions.size() == 1) {
      arguments.addAll(List.of("--protocol", revisions.get(0)));
    }
    arguments.add(front.equals("stdio") ? "--" : "--url");
    arguments.addAll(
        front.equals("stdio")
            ? Serving.command(config)
            : List.of(gateway.url.resolve(front).toString()));
    Future<Run> running = RUNS.submit(() -> Run.of(arguments.toArray(String[]::new)));

    return DynamicTest.dynamicTest(
        front + " " + revisions,
        () -> {
          Run run = running.get(2, TimeUnit.MINUTES);
          assertThat(checks(run, "failed")).isEmpty();
          assertThat(run.status()).isZero();
          assertThat(run.json()).containsEntry("revisions", revisions);
          assertThat(checks(run, "passed").keySet())
              .contains(judged.split(" "))
              .contains(
                  "cancellation.stops",
                  "progress.token",
                  "completion.result",
                  "resources.contents",
                  "prompts.messages");
        });
  }

  private static Map<String, Object> checks(Run run, String status) {
    assertThat(run.json()).containsKey("checks");
    return ((List<?>) run.json().get("checks"))
        .stream()
            .map(check -> (Map<?, ?>) check)
            .filter(check -> status.equals(check.get("status")))
            .collect(
                Collectors.toMap(
                    check -> (String) check.get("id"), check -> check.get("findings")));
  }
}
