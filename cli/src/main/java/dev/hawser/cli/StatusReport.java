package dev.hawser.cli;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleSnapshot;
import dev.hawser.api.LifecycleState;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.OpenCall;
import dev.hawser.api.Phase;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.StoredLifecycle;
import dev.hawser.api.TransportKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The servers that {@code hawser status} shows, as a table or as JSON. */
final class StatusReport {
  private final Table table =
      new Table("SERVER", "PHASE", "GENERATION", "TRANSPORT", "REVISION", "TOOLS", "LAST ERROR");
  private final List<Map<String, Object>> servers = new ArrayList<>();
  private final List<String> openCalls = new ArrayList<>();

  /**
   * Adds a server that was started.
   *
   * @param otherwise the error to show if it has none of its own
   */
  void add(McpConnection server, Optional<McpException> otherwise) {
    LifecycleSnapshot state = server.lifecycle();
    Optional<McpException> error =
        server.catalog().toolsError().or(state::lastError).or(() -> otherwise);
    int tools = server.catalog().tools().size();
    Map<String, Object> entry =
        add(state, state.phase() == Phase.READY ? tools : "-", error.map(StatusReport::describe));
    entry.put("tools", tools);
    error.ifPresent(failure -> entry.put("lastError", HawserCommand.toJson(failure)));
  }

  /** Adds a server that has no connection. */
  void add(String name, Phase phase, long generation, McpException why) {
    table.add(name, phase, generation, "-", "-", "-", describe(why));
    entry(name, phase, generation).put("lastError", HawserCommand.toJson(why));
  }

  void add(StoredLifecycle record) {
    Map<String, Object> entry = add(record, "-", record.lastFailure().map(ErrorCode::name));
    record.lastFailure().ifPresent(code -> entry.put("lastError", Map.of("code", code.name())));
    entry.put("owner", new TreeMap<>(Map.of("host", record.ownerHost(), "pid", record.ownerPid())));
    entry.put("updatedAt", record.updatedAt().toString());
    entry.put("subscriptions", record.subscriptions());
    entry.put("openCalls", record.openCalls().stream().map(StatusReport::toJson).toList());
    record
        .openCalls()
        .forEach(
            call ->
                openCalls.add(
                    record.server() + " has an open call: " + TargetCommand.describe(call)));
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

  void print(Terminal terminal, boolean asJson) {
    if (asJson) {
      terminal.printJson(Map.of("servers", servers));
    } else {
      table.print(terminal);
      openCalls.forEach(line -> terminal.print(Terminal.oneLine(line)));
    }
  }

  private Map<String, Object> entry(String name, Phase phase, long generation) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("name", name);
    entry.put("phase", phase.name());
    entry.put("generation", generation);
    servers.add(entry);
    return entry;
  }

  private static String describe(McpException failure) {
    return failure.code() + ": " + failure.getMessage();
  }

  private static Map<String, String> toJson(OpenCall call) {
    Map<String, String> json =
        new TreeMap<>(Map.of("method", call.method(), "startedAt", call.startedAt().toString()));
    call.tool().ifPresent(tool -> json.put("tool", tool));
    call.key().ifPresent(key -> json.put("key", key));
    return json;
  }
}
