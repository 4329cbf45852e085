package dev.hawser.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hawser.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The replies that are framed and decoded. Their members also serve as the arguments that are
 * encoded.
 */
public enum Payload {
  SMALL("200 B"),
  TOOL_LIST("26 KB tool list"),
  LARGE("1 MiB");

  final String title;

  Payload(String title) {
    this.title = title;
  }

  /** Returns the result. Both kinds of text take the same number of bytes. */
  Map<String, ?> result(boolean ascii) {
    String line =
        ascii
            ? "The quick brown fox jumps over the lazy dog, and runs far away.\n"
            : "Größe und Maß: 速い茶色の狐, быстрый лис 🦊\n";
    return switch (this) {
      case SMALL -> textResult(line.repeat(2));
      case LARGE -> textResult(line.repeat((1 << 20) / line.getBytes(UTF_8).length));
      case TOOL_LIST ->
          Map.of("tools", IntStream.range(0, 64).mapToObj(number -> tool(number, line)).toList());
    };
  }

  byte[] message(boolean ascii) {
    return Json.write(Map.of("jsonrpc", "2.0", "id", 1, "result", result(ascii))).getBytes(UTF_8);
  }

  private static Map<String, ?> textResult(String text) {
    return Map.of("content", List.of(Map.of("type", "text", "text", text)));
  }

  private static Map<String, ?> tool(int number, String line) {
    return Map.of(
        "name",
        "tool" + number,
        "description",
        line.repeat(2),
        "inputSchema",
        Map.of(
            "type",
            "object",
            "required",
            List.of("path"),
            "properties",
            Map.of(
                "path",
                Map.of("type", "string", "description", line),
                "limit",
                Map.of("type", "integer", "minimum", 1, "maximum", 1000))));
  }
}
