package dev.hawser.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.lifecycle.internal.Programs;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code hawser serve --port 0}, as a process of its own. */
final class Serving implements AutoCloseable {
  final Process process;
  final URI url;

  Serving(Path config, Map<String, String> environment, String... options) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command(config, options));
    builder.command().addAll(List.of("--port", "0"));
    builder.environment().putAll(environment);
    process = builder.redirectError(config.resolveSibling("stderr").toFile()).start();
    String line = process.inputReader().readLine();
    assertThat(line).as(Files.readString(config.resolveSibling("stderr"))).isNotNull();
    url = URI.create(line);
  }

  /** Returns the command line of a gateway on stdio. */
  static List<String> command(Path config, String... options) {
    List<String> command =
        new ArrayList<>(Programs.java(Main.class, "serve", "--config", config.toString()));
    command.add(1, "-XX:+UseSerialGC");
    command.addAll(List.of(options));
    return command;
  }

  /** Writes a configuration of stdio servers. */
  static Path config(Path folder, Map<String, List<String>> commands) throws IOException {
    Map<String, Object> entries = new TreeMap<>();
    commands.forEach(
        (name, command) ->
            entries.put(
                name,
                Map.of("command", command.get(0), "args", command.subList(1, command.size()))));
    return Files.writeString(
        folder.resolve("servers.json"), Json.write(Map.of("mcpServers", entries)));
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
