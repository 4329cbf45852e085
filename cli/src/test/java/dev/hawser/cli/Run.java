package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.Json;
import dev.hawser.fixture.Loopback;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One run of the command, in this JVM. */
record Run(int status, String out, String err, byte[] bytes) {
  /** A home with nothing in it, so that no run sees the files of whoever runs the tests. */
  private static final Map<String, String> NOBODY =
      Map.of("HOME", Path.of("target/empty-home").toAbsolutePath().toString());

  static Run of(List<String> arguments, byte[] stdin, boolean terminal) {
    return of(arguments, stdin, terminal, NOBODY);
  }

  static Run of(
      List<String> arguments, byte[] stdin, boolean terminal, Map<String, String> environment) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Map<String, String> plain = new HashMap<>(environment);
    plain.put("NO_COLOR", "1");
    int status =
        HawserCommand.run(
            arguments,
            new Terminal(
                new ByteArrayInputStream(stdin),
                out,
                err,
                descriptor -> terminal,
                plain,
                Path.of(environment.getOrDefault("PWD", "")).toAbsolutePath(),
                Loopback::browse));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8), out.toByteArray());
  }

  static Run of(String... arguments) {
    return of(List.of(arguments), new byte[0], false);
  }

  Map<String, Object> json() {
    return Json.parseObject(out);
  }
}
