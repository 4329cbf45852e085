package dev.hawser.policy;

import dev.hawser.Json;
import dev.hawser.api.CallOptions;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.model.Content;
import dev.hawser.api.model.ResourceContents;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.internal.base.Faults;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a model is told of a tool call. */
public final class ModelText {
  private ModelText() {}

  /**
   * Returns a result as text: its texts, a line for each other block, and its structured content if
   * it has no text.
   */
  public static String of(ToolResult result) {
    Stream<String> structured =
        result
            .structuredContent()
            .filter(value -> result.text().isEmpty())
            .map(Json::write)
            .stream();
    String text =
        Stream.concat(result.content().stream().map(ModelText::of), structured)
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("\n"));
    return !text.isEmpty()
        ? text
        : result.isError()
            ? "The tool failed, and gave no reason."
            : "The tool succeeded, and returned nothing.";
  }

  /** Returns a failure as text that says whether the tool may have run. */
  public static String of(McpException failure) {
    String outcome =
        switch (failure.delivery()) {
          case NOT_SENT -> "The tool did not run.";
          case UNKNOWN ->
              "The outcome is unknown: the tool may have run. Check before calling it again.";
          case ANSWERED -> "The server answered the call.";
        };
    return "The tool call failed (" + failure.code() + "). " + outcome + " " + failure.getMessage();
  }

  /** Returns a failure as a tool result with {@code isError}. */
  public static ToolResult asResult(McpException failure) {
    return ToolResult.of(
        JsonValues.object(
            "content", List.of(Content.ofText(of(failure)).asMap()), "isError", true));
  }

  /**
   * Calls one of a client's merged tools with the arguments that a model wrote, and blocks.
   * Whatever goes wrong becomes a result with {@code isError}, except an interrupt.
   */
  public static ToolResult call(
      McpClient client, String name, @Nullable String arguments, CallOptions options) {
    Map<String, @Nullable Object> parsed;
    try {
      parsed =
          arguments == null || arguments.isBlank() || arguments.strip().equals("null")
              ? Map.of()
              : Json.parseObject(arguments);
    } catch (IllegalArgumentException e) {
      return asResult(
          McpException.builder(
                  ErrorCode.DENIED, "The arguments must be one JSON object. " + e.getMessage())
              .build());
    }
    try {
      return client.callTool(name, parsed, options);
    } catch (McpException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      return asResult(e);
    }
  }

  /**
   * Returns a tool's input schema as models need it, which is with the type of an object even if
   * the server left that out.
   */
  public static Map<String, @Nullable Object> inputSchema(Tool tool) {
    Map<String, @Nullable Object> schema = new LinkedHashMap<>(tool.inputSchema());
    schema.putIfAbsent("type", "object");
    schema.putIfAbsent("properties", Map.of());
    return JsonValues.freezeObject(schema);
  }

  static String name(String tool) {
    return Faults.escape(tool.substring(0, Math.min(128, tool.length())));
  }

  static String of(Content block) {
    return block
        .text()
        .or(() -> block.resource().flatMap(ResourceContents::text))
        .or(() -> block.link().map(link -> "[link to " + link.name() + ": " + link.uri() + "]"))
        .orElseGet(
            () ->
                "["
                    + block.type()
                    + block
                        .mimeType()
                        .or(() -> block.resource().map(ResourceContents::uri))
                        .map(detail -> " " + detail)
                        .orElse("")
                    + ", not shown]");
  }
}
