package dev.hawser.cli;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.hawser.Hawser;
import dev.hawser.api.CallOptions;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleSnapshot;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.testkit.SampleServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "demo",
    description =
        "Start the bundled sample server, kill it in mid-call, and watch the client recover.")
final class DemoCommand implements Callable<Integer> {
  private static final String NOTES = "sample://notes";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @ParentCommand @Nullable HawserCommand root;

  private final BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();
  private final List<Map<String, Object>> steps = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    try (McpClient client =
        Hawser.builder().clientInfo("hawser-demo", HawserCommand.VERSION).build()) {
      McpConnection server =
          client.connect(ServerConfig.stdio("sample", SampleServer.command()).build());
      step("Start the sample server as a child process", describe(server.lifecycle()));
      step(
          "List its tools",
          server.tools().stream().map(Tool::name).collect(Collectors.joining(", ")));
      callWithProgress(server);
      server.subscribe(NOTES, updates::add);
      step("Subscribe to " + NOTES + ", and change it", changeNotes(server, "High tide at six."));
      killInMidCall(server);
      server.awaitPhase(Phase.READY, PATIENCE);
      step("The same handle is connected again", describe(server.lifecycle()));
      step(
          "The subscription was restored",
          describe(nextUpdate()),
          changeNotes(server, "Still listening."));
    }
    if (command().json) {
      command().terminal.printJson(Map.of("steps", steps));
    }
    return HawserCommand.OK;
  }

  private void callWithProgress(McpConnection server) {
    List<String> reports = new CopyOnWriteArrayList<>();
    ToolResult result =
        server.callTool(
            "count",
            Map.of("steps", 4, "millis", 150),
            CallOptions.builder()
                .onProgress(
                    progress -> {
                      reports.add(progress.message().orElse(""));
                      if (command().terminal.isInteractive()) {
                        new ProgressBar(command().terminal).accept(progress);
                      }
                    })
                .build());
    step(
        "Call a tool that reports progress",
        "progress: " + String.join(", ", reports),
        "result: " + result.text());
  }

  private void killInMidCall(McpConnection server) {
    ProcessHandle child =
        ProcessHandle.of(server.lifecycle().childPid().orElseThrow()).orElseThrow();
    String title = "Kill the server in the middle of a call";
    try {
      step(
          title,
          server
              .callTool(
                  "count",
                  Map.of("steps", 100, "millis", 150),
                  CallOptions.builder().onProgress(progress -> child.destroyForcibly()).build())
              .text());
    } catch (McpException e) {
      step(
          title,
          e.code() + ": " + e.getMessage(),
          "delivery " + e.delivery() + ": the tool may have run, so it is not sent again");
    }
  }

  private String changeNotes(McpConnection server, String text) throws InterruptedException {
    server.callTool("note", Map.of("text", text));
    ResourceUpdate update = nextUpdate();
    return describe(update) + ", which now says: " + server.readResource(update.uri()).text();
  }

  private ResourceUpdate nextUpdate() throws InterruptedException {
    ResourceUpdate update = updates.poll(PATIENCE.toSeconds(), SECONDS);
    if (update == null) {
      throw McpException.builder(ErrorCode.TIMEOUT, "The sample server sent no update").build();
    }
    return update;
  }

  private static String describe(ResourceUpdate update) {
    return (update.isResync() ? "resync of " : "update of ")
        + update.uri()
        + (update.isResync() ? ", since updates may have been missed" : "");
  }

  private static String describe(LifecycleSnapshot state) {
    return state.phase()
        + ", generation "
        + state.generation()
        + ", revision "
        + state.protocolVersion().orElseThrow()
        + ", pid "
        + state.childPid().orElseThrow();
  }

  private void step(String title, String... lines) {
    steps.add(new TreeMap<>(Map.of("step", title, "saw", List.of(lines))).descendingMap());
    if (!command().json) {
      command().terminal.heading(steps.size() + ". " + title);
      Arrays.stream(lines).forEach(line -> command().terminal.print("   " + line));
    }
  }

  private HawserCommand command() {
    return requireNonNull(root);
  }
}
