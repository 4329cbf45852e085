package example;

import dev.hawser.Hawser;
import dev.hawser.api.CallOptions;
import dev.hawser.api.LifecycleSnapshot;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.OpenCall;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.Subscription;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.config.ConfigFiles;
import dev.hawser.lifecycle.LifecycleStores;
import dev.hawser.policy.ModelText;
import dev.hawser.policy.ResultBudget;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A small harness, with a script where a real one has a model. */
public final class AgentLoop {
  private static final String SLOW_TOOL = "trigger-long-running-operation";
  private static final String RESOURCE = "demo://resource/dynamic/text/1";

  /** What a model answers when it wants a tool: a name, and JSON that it wrote. */
  private record Turn(String tool, String arguments) {}

  /** Your own code may give arguments as a record. */
  private record SlowWork(double duration, int steps) {}

  private static final List<Turn> SCRIPT =
      List.of(
          new Turn("files__list_directory", "{\"path\": \".\"}"),
          new Turn(
              "memory__create_entities",
              "{\"entities\": [{\"name\": \"tide\", \"entityType\": \"fact\", \"observations\": []}]}"),
          new Turn("memory__open_nodes", "{\"names\": [\"tide\"]}"),
          new Turn("files__write_file", "{\"path\": \"notes.txt\", \"content\": \"\"}"));

  private AgentLoop() {}

  /** Runs the tour; or with the argument {@code crash}, dies in mid-call. */
  public static void main(String[] arguments) {
    try (McpClient client =
        Hawser.builder()
            .clientInfo("agent-loop", "1.0")
            .namespace("example")
            .lifecycleStore(LifecycleStores.sqlite(Path.of("target/lifecycle.db")))
            .interceptor(ResultBudget.defaults())
            .build()) {
      ConfigFiles.of(Path.of(".mcp.json")).load().addTo(client);
      client.connections().forEach(AgentLoop::recover);
      McpConnection everything = client.connection("everything").orElseThrow();
      if (List.of(arguments).contains("crash")) {
        crash(everything);
      }
      converse(client);
      showProgress(everything);
      watchThroughAKill(everything);
    }
  }

  /** Deals with what the last run left open. Hawser never sends such a call again. */
  private static void recover(McpConnection server) {
    server.awaitPhase(Phase.READY, Duration.ofMinutes(2));
    LifecycleSnapshot state = server.lifecycle();
    System.out.println(server.name() + " is ready, subscribed to " + state.subscriptions());
    for (OpenCall call : state.recoveredCalls()) {
      System.out.println(
          "May have run: "
              + call.tool().orElse(call.method())
              + ", key "
              + call.key().orElse("none"));
      server.acknowledge(call);
    }
  }

  private static void converse(McpClient client) {
    System.out.println("Tools: " + client.tools().stream().map(Tool::name).toList());
    for (Turn turn : SCRIPT) {
      // A failure comes back as a result too, in words for the model.
      ToolResult result =
          ModelText.call(client, turn.tool(), turn.arguments(), CallOptions.defaults());
      System.out.println(turn.tool() + ": " + ModelText.of(result).replaceAll("\\s+", " "));
    }
  }

  private static void showProgress(McpConnection server) {
    CallOptions options =
        CallOptions.builder()
            .idleTimeout(Duration.ofSeconds(20))
            .onProgress(progress -> System.out.printf("Step %.0f%n", progress.progress()))
            .build();
    System.out.println(server.callTool(SLOW_TOOL, new SlowWork(0.3, 3), options).text());
  }

  private static void watchThroughAKill(McpConnection server) {
    CompletableFuture<ResourceUpdate> changed = new CompletableFuture<>();
    CompletableFuture<ResourceUpdate> restored = new CompletableFuture<>();
    try (Subscription watch =
        server.subscribe(
            RESOURCE, update -> (update.isResync() ? restored : changed).complete(update))) {
      server.callTool("toggle-subscriber-updates", Map.of());
      System.out.println("Updated: " + changed.orTimeout(1, TimeUnit.MINUTES).join().uri());

      ProcessHandle child =
          ProcessHandle.of(server.lifecycle().childPid().orElseThrow()).orElseThrow();
      try {
        server.callTool(
            SLOW_TOOL,
            new SlowWork(60, 600),
            CallOptions.builder().onProgress(progress -> child.destroyForcibly()).build());
      } catch (McpException e) {
        System.out.println("Killed in mid-call: " + e.code() + ", delivery " + e.delivery());
      }

      // A call waits for the server to be back.
      System.out.println(server.callTool("echo", Map.of("message", "back again")).text());
      restored.orTimeout(1, TimeUnit.MINUTES).join();
      System.out.println("Still subscribed to " + watch.uri() + ": " + watch.isActive());
    }
  }

  /** Stops the JVM as a SIGKILL would, with a subscription in force and a call in flight. */
  private static void crash(McpConnection server) {
    server.subscribe(RESOURCE, update -> {});
    server.callTool(
        SLOW_TOOL,
        new SlowWork(60, 600),
        CallOptions.builder()
            .key("step-7")
            .onProgress(progress -> Runtime.getRuntime().halt(137))
            .build());
  }
}
