package dev.hawser.cli;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Mistakes on the command line, which end the command with status 2. */
final class Usage {
  private Usage() {}

  static McpException error(String what) {
    return McpException.builder(ErrorCode.INVALID_CONFIG, what).build();
  }

  /**
   * Splits {@code key=value} at its first separator. The complaint never quotes it, since it may be
   * a secret.
   */
  static Map.Entry<String, String> split(String pair, char separator, String complaint) {
    int at = pair.indexOf(separator);
    if (at < 1) {
      throw error(complaint);
    }
    return Map.entry(pair.substring(0, at), pair.substring(at + 1));
  }

  static Map<String, String> headers(List<String> given) {
    Map<String, String> headers = new LinkedHashMap<>();
    given.stream()
        .map(header -> split(header, ':', "-H takes 'Name: value'"))
        .forEach(parts -> headers.put(parts.getKey().strip(), parts.getValue().strip()));
    return headers;
  }

  static Map<String, String> variables(List<String> given) {
    Map<String, String> variables = new LinkedHashMap<>();
    given.stream()
        .map(variable -> split(variable, '=', "-e takes KEY=value"))
        .forEach(parts -> variables.put(parts.getKey(), parts.getValue()));
    return variables;
  }

  static Duration duration(String text) {
    Matcher parts = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,3})?)(ms|s|m|h)").matcher(text);
    if (!parts.matches()) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is not a duration such as 500ms, 30s or 5m");
    }
    long unit =
        switch (parts.group(2)) {
          case "ms" -> 1;
          case "s" -> 1000;
          case "m" -> 60_000;
          default -> 3_600_000;
        };
    Duration duration = Duration.ofMillis(Math.round(Double.parseDouble(parts.group(1)) * unit));
    if (duration.isZero()) {
      throw new CommandLine.TypeConversionException("a duration must be at least 1ms");
    }
    return duration;
  }

  static <T> T oneOf(String text, T[] choices) {
    return Arrays.stream(choices)
        .filter(choice -> choice.toString().equals(text))
        .findFirst()
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'" + text + "' is not one of " + Arrays.toString(choices)));
  }
}
