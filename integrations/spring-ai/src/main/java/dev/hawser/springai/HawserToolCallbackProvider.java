package dev.hawser.springai;

import static java.util.Objects.requireNonNull;

import dev.hawser.Json;
import dev.hawser.api.CallOptions;
import dev.hawser.api.McpClient;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.policy.ModelText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;

/**
 * Offers a client's {@linkplain McpClient#tools() merged tools} to Spring AI. A call that fails
 * throws a {@link ToolExecutionException}, whose message is for the model and says whether the tool
 * may have run. Safe for any thread. It never closes the client.
 */
public final class HawserToolCallbackProvider implements ToolCallbackProvider {
  private final McpClient client;
  private final CallOptions options;

  private HawserToolCallbackProvider(McpClient client, CallOptions options) {
    this.client = requireNonNull(client, "client");
    this.options = requireNonNull(options, "options");
  }

  /** Returns a provider that calls with the default options. */
  public static HawserToolCallbackProvider of(McpClient client) {
    return of(client, CallOptions.defaults());
  }

  /** Returns a provider that makes every call with these options. */
  public static HawserToolCallbackProvider of(McpClient client, CallOptions options) {
    return new HawserToolCallbackProvider(client, options);
  }

  /** Returns the tools as they are now. It blocks as {@link McpClient#tools()} does. */
  @Override
  public ToolCallback[] getToolCallbacks() {
    return client.tools().stream()
        .map(tool -> new MergedTool(client, define(tool), options))
        .toArray(ToolCallback[]::new);
  }

  private static ToolDefinition define(Tool tool) {
    // Spring AI refuses a tool without a description.
    String description =
        Stream.concat(tool.description().stream(), tool.title().stream())
            .filter(text -> !text.isBlank())
            .findFirst()
            .orElse(tool.name());
    // Models need both keywords, which some servers leave out.
    Map<String, @Nullable Object> schema = new LinkedHashMap<>(tool.inputSchema());
    schema.putIfAbsent("type", "object");
    schema.putIfAbsent("properties", Map.of());
    return ToolDefinition.builder()
        .name(tool.name())
        .description(description)
        .inputSchema(Json.write(schema))
        .build();
  }

  private record MergedTool(McpClient client, ToolDefinition definition, CallOptions options)
      implements ToolCallback {
    @Override
    public ToolDefinition getToolDefinition() {
      return definition;
    }

    @Override
    public String call(String arguments) {
      ToolResult result = ModelText.call(client, definition.name(), arguments, options);
      if (result.isError()) {
        // Spring AI gives the model an unchecked cause's message, with no flag to mark it.
        throw new ToolExecutionException(
            definition, new IllegalStateException("Error: " + ModelText.of(result)));
      }
      return ModelText.of(result);
    }

    /** The context is the host's own, and is not sent to a server. */
    @Override
    public String call(String arguments, @Nullable ToolContext context) {
      return call(arguments);
    }
  }
}
