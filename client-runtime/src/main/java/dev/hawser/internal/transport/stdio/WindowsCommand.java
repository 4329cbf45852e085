package dev.hawser.internal.transport.stdio;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a command into one that Windows will run with each argument intact. A pure function. */
final class WindowsCommand {
  private WindowsCommand() {}

  /**
   * Finds the program by PATH and PATHEXT, and quotes what needs it.
   *
   * @return empty if there is no such program
   * @throws IllegalArgumentException if an argument cannot pass through a batch file unchanged
   */
  static Optional<List<String>> resolve(
      List<String> command,
      Map<String, String> environment,
      String directory,
      Predicate<String> isFile) {
    Map<String, String> variables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    variables.putAll(environment);
    List<String> arguments = command.subList(1, command.size());
    return candidates(command.get(0).replace('/', '\\'), variables, directory)
        .filter(isFile)
        .findFirst()
        .map(
            program ->
                program.matches("(?i).*\\.(cmd|bat)")
                    ? List.of(
                        variables.getOrDefault("COMSPEC", "cmd.exe"),
                        "/d",
                        "/v:off",
                        "/s",
                        "/c",
                        Stream.concat(Stream.of(program), arguments.stream())
                            .map(WindowsCommand::quoteForBatch)
                            .collect(Collectors.joining(" ", "\"", "\"")))
                    : Stream.concat(
                            Stream.of(program),
                            arguments.stream()
                                .map(
                                    argument ->
                                        argument.isEmpty() || argument.contains("\"")
                                            ? quote(argument)
                                            : argument))
                        .toList());
  }

  /**
   * The current directory is not searched for a bare name, so a project cannot shadow a program.
   */
  private static Stream<String> candidates(
      String program, Map<String, String> variables, String directory) {
    List<String> extensions =
        List.of(
            variables
                .getOrDefault("PATHEXT", ".COM;.EXE;.BAT;.CMD")
                .toLowerCase(Locale.ROOT)
                .split(";", -1));
    boolean complete =
        extensions.stream()
            .anyMatch(
                extension ->
                    !extension.isEmpty() && program.toLowerCase(Locale.ROOT).endsWith(extension));
    Stream<String> paths =
        program.matches("([A-Za-z]:|\\\\).*")
            ? Stream.of(program)
            : (program.contains("\\")
                    ? Stream.of(directory)
                    : Arrays.stream(
                        variables.getOrDefault("PATH", "").replace("\"", "").split(";", -1)))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> folder.replaceFirst("\\\\$", "") + "\\" + program);
    return paths.flatMap(
        path ->
            complete
                ? Stream.of(path)
                : extensions.stream().filter(extension -> !extension.isEmpty()).map(path::concat));
  }

  private static String quoteForBatch(String argument) {
    if (argument.chars().anyMatch(c -> c == '"' || c == '%' || c == '\r' || c == '\n')) {
      throw new IllegalArgumentException(
          "the command is a batch file, and cmd.exe would change an argument that holds a quote, a percent sign or a line break. Pass it in env, or start the program itself");
    }
    return quote(argument);
  }

  /** Quotes by the C runtime's rules: backslashes are doubled only before a quote. */
  private static String quote(String argument) {
    return '"'
        + argument.replaceAll("(\\\\*)\"", "$1$1\\\\\"").replaceFirst("(\\\\+)$", "$1$1")
        + '"';
  }
}
