package dev.hawser.cli;

import dev.hawser.Hawser;
import dev.hawser.api.ConnectionListener;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleSnapshot;
import dev.hawser.api.LifecycleState;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.OpenCall;
import dev.hawser.api.Phase;
import dev.hawser.api.PhaseChange;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.StoredLifecycle;
import dev.hawser.api.TransportKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description =
        "Show a server's phase, generation, transport, revision, tools and last error. With --state, show the stored records instead.")
final class StatusCommand extends TargetCommand {
  private final Table table =
      new Table("SERVER", "PHASE", "GENERATION", "TRANSPORT", "REVISION", "TOOLS", "LAST ERROR");
  private final List<Map<String, Object>> servers = new ArrayList<>();
  private volatile long generation;

  @Override
  public Integer call() {
    if (target.state != null) {
      return showStored(target.state);
    }
    String name = config().name();
    try {
      return super.call();
    } catch (McpException failure) {
      if (failure.code() == ErrorCode.INVALID_CONFIG) {
        throw failure;
      }
      table.add(
          name,
          Phase.FAILED,
          generation,
          "-",
          "-",
          "-",
          failure.code() + ": " + failure.getMessage());
      entry(name, Phase.FAILED, generation).put("lastError", HawserCommand.toJson(failure));
      show();
      return HawserCommand.FAILURE;
    }
  }

  @Override
  void prepare(Hawser.Builder client) {
    client.listener(
        new ConnectionListener() {
          @Override
          public void onPhase(String server, PhaseChange change) {
            generation = change.generation();
          }
        });
  }

  @Override
  int run(McpConnection server) {
    LifecycleSnapshot state = server.lifecycle();
    Optional<McpException> error = server.catalog().toolsError().or(state::lastError);
    int tools = server.catalog().tools().size();
    Map<String, Object> entry =
        add(state, tools, error.map(failure -> failure.code() + ": " + failure.getMessage()));
    entry.put("tools", tools);
    error.ifPresent(failure -> entry.put("lastError", HawserCommand.toJson(failure)));
    show();
    return HawserCommand.OK;
  }

  /** Connects to nothing, so that no running client is fenced. */
  private int showStored(Path file) {
    if (!Files.exists(file)) {
      throw Usage.error("--state: there is no file " + file);
    }
    List<String> openCalls = new ArrayList<>();
    try (McpClient client = target.client(terminal()).build()) {
      for (StoredLifecycle record : client.storedLifecycles()) {
        Map<String, Object> entry = add(record, "-", record.lastFailure().map(ErrorCode::name));
        record.lastFailure().ifPresent(code -> entry.put("lastError", Map.of("code", code.name())));
        entry.put(
            "owner", new TreeMap<>(Map.of("host", record.ownerHost(), "pid", record.ownerPid())));
        entry.put("updatedAt", record.updatedAt().toString());
        entry.put("subscriptions", record.subscriptions());
        entry.put("openCalls", record.openCalls().stream().map(StatusCommand::toJson).toList());
        record
            .openCalls()
            .forEach(
                call -> openCalls.add(record.server() + " has an open call: " + describe(call)));
      }
    }
    show();
    if (!wantsJson()) {
      openCalls.forEach(line -> terminal().print(Terminal.oneLine(line)));
    }
    return HawserCommand.OK;
  }

  private static Map<String, String> toJson(OpenCall call) {
    Map<String, String> json =
        new TreeMap<>(Map.of("method", call.method(), "startedAt", call.startedAt().toString()));
    call.tool().ifPresent(tool -> json.put("tool", tool));
    call.key().ifPresent(key -> json.put("key", key));
    return json;
  }

  private Map<String, Object> add(LifecycleState state, Object tools, Optional<String> error) {
    table.add(
        state.server(),
        state.phase(),
        state.generation(),
        state.transport().map(TransportKind::id).orElse("-"),
        state.protocolVersion().map(ProtocolVersion::id).orElse("-"),
        tools,
        error.orElse("-"));
    Map<String, Object> entry = entry(state.server(), state.phase(), state.generation());
    state.transport().ifPresent(transport -> entry.put("transport", transport.id()));
    state.protocolVersion().ifPresent(version -> entry.put("protocolVersion", version.id()));
    return entry;
  }

  private Map<String, Object> entry(String name, Phase phase, long number) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("name", name);
    entry.put("phase", phase.name());
    entry.put("generation", number);
    servers.add(entry);
    return entry;
  }

  private void show() {
    if (wantsJson()) {
      terminal().printJson(Map.of("servers", servers));
    } else {
      table.print(terminal());
    }
  }
}
