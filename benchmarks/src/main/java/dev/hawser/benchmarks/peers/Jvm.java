package dev.hawser.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A child JVM that is spoken to in lines, and exits when its stdin ends. */
final class Jvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;
  private final PrintWriter input;

  Jvm(List<String> command) {
    try {
      process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    output = process.inputReader(UTF_8);
    input = new PrintWriter(process.outputWriter(UTF_8), true);
  }

  /** Returns the command that runs a class on this JDK. */
  static List<String> command(
      List<String> options, List<Path> classPath, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(
        List.of(
            "-cp",
            classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
            main.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  void writeLine(String line) {
    input.println(line);
  }

  String readLine() {
    try {
      String line = output.readLine();
      if (line == null) {
        throw new EOFException("A benchmark's JVM has exited; its reason is on stderr");
      }
      return line;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    input.close();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join().destroyForcibly();
  }
}
