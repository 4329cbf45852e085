package dev.hawser.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Text forms that entries borrow from shells, which are never run. */
final class Words {
  private static final Pattern WORD = Pattern.compile("(?:\"[^\"]*+\"|'[^']*+'|[^\\s\"']++)++");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*+)\"|'([^']*+)'");
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?m)^[ \\t]*+(?:export[ \\t]++)?([\\w.-]++)[ \\t]*+=[ \\t]*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)'|([^\\r\\n]*+))");

  private Words() {}

  /** Splits a command line at spaces, heeding quotes. */
  static List<String> split(String line, String key) {
    Mistake.unless(
        !Pattern.compile("[|;&<>`\"']|\\$\\(").matcher(QUOTED.matcher(line).replaceAll("")).find(),
        key
            + " needs a shell, or has an open quote. No shell is used unless it is named: [\"sh\", \"-c\", \"...\"]");
    return WORD.matcher(line)
        .results()
        .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
        .toList();
  }

  /** Reads the assignments of an {@code .env} file. */
  static Map<String, String> assignments(String text) {
    Map<String, String> variables = new LinkedHashMap<>();
    ASSIGNMENT
        .matcher(text)
        .results()
        .forEach(
            line ->
                variables.put(
                    line.group(1),
                    line.group(2) != null
                        ? line.group(2).replace("\\n", "\n").replace("\\\"", "\"")
                        : line.group(3) != null
                            ? line.group(3)
                            : line.group(4).replaceFirst("\\s#.*", "").strip()));
    return variables;
  }
}
