package dev.hawser;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.api.CallOptions;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.ServerConfig;
import dev.hawser.lifecycle.LifecycleStores;
import dev.hawser.lifecycle.internal.Postgres;
import dev.hawser.lifecycle.internal.Programs;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A harness in a JVM of its own, which a test steers by lines. Each command is answered with one
 * line.
 */
final class HarnessProcess implements AutoCloseable {
  final Process process;
  private final BufferedReader answers;
  private final PrintStream commands;

  HarnessProcess(String store, List<String> serverCommand) throws IOException {
    List<String> command = new ArrayList<>(Programs.java(HarnessProcess.class, store));
    command.addAll(serverCommand);
    process =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(new File("target/harness.log")))
            .start();
    answers = process.inputReader(UTF_8);
    commands = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /** Reads a JDBC URL as PostgreSQL, and anything else as a SQLite file. */
  static Hawser.Builder client(String store) {
    return Hawser.builder()
        .namespace("run-1")
        .lifecycleStore(
            store.startsWith("jdbc:")
                ? LifecycleStores.postgres(Postgres.dataSource(store))
                : LifecycleStores.sqlite(Path.of(store)));
  }

  static ServerConfig config(List<String> serverCommand) {
    return serverCommand.get(0).startsWith("http:")
        ? ServerConfig.remote("test", URI.create(serverCommand.get(0))).build()
        : ServerConfig.stdio("test", serverCommand).env("API_KEY", "canary-in-env").build();
  }

  String ask(String command) throws IOException {
    commands.println(command);
    return answers.readLine();
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) {
    try (McpClient client = client(arguments[0]).build()) {
      McpConnection server =
          client.connect(config(List.of(arguments).subList(1, arguments.length)));
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .map(line -> obey(server, line.split(" ")))
          .forEach(System.out::println);
    }
  }

  private static String obey(McpConnection server, String[] words) {
    CallOptions keyed = CallOptions.builder().key(words[words.length - 1]).build();
    try {
      return switch (words[0]) {
        case "subscribe" -> server.subscribe(words[1], update -> {}).uri();
        case "call" -> server.callTool("echo", Map.of("text", words[1]), keyed).text();
        case "task" -> server.startTool("slow", Map.of(), keyed).status().orElseThrow().status();
        case "start" ->
            server.async().callTool("hang", Map.of("secret", "canary-in-arguments"), keyed).isDone()
                ? "done"
                : "started";
        default -> server.lifecycle().phase() + " " + server.lifecycle().generation();
      };
    } catch (McpException e) {
      return e.code() + " " + e.delivery();
    }
  }
}
