package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;

/** One run of the command, in this JVM. */
record Run(int status, String out, String err, byte[] bytes) {
  static Run of(List<String> arguments, byte[] stdin, boolean terminal) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        HawserCommand.run(
            arguments,
            new Terminal(new ByteArrayInputStream(stdin), out, err, terminal, terminal, false));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8), out.toByteArray());
  }

  static Run of(String... arguments) {
    return of(List.of(arguments), new byte[0], false);
  }

  Map<String, Object> json() {
    return Json.parseObject(out);
  }
}
