package dev.hawser.api;

import dev.hawser.api.model.Completion;
import dev.hawser.api.model.Prompt;
import dev.hawser.api.model.PromptResult;
import dev.hawser.api.model.Resource;
import dev.hawser.api.model.ResourceResult;
import dev.hawser.api.model.ResourceTemplate;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The calls of {@link McpConnection}, which describes them, as futures. None of them blocks.
 *
 * <p>A future completes on the callback executor, and fails with {@link McpException}. Cancelling
 * it cancels the call on the server; the {@link CancellationException} then has an {@code
 * McpException} as its cause, which tells the delivery.
 */
public interface AsyncMcpConnection {
  CompletableFuture<List<Tool>> tools();

  CompletableFuture<List<Resource>> resources();

  CompletableFuture<List<ResourceTemplate>> resourceTemplates();

  CompletableFuture<List<Prompt>> prompts();

  default CompletableFuture<ToolResult> callTool(String name, Object arguments) {
    return callTool(name, arguments, CallOptions.defaults());
  }

  CompletableFuture<ToolResult> callTool(String name, Object arguments, CallOptions options);

  CompletableFuture<ToolTask> startTool(String name, Object arguments, CallOptions options);

  CompletableFuture<ToolTask> resumeTask(String taskId, CallOptions options);

  default CompletableFuture<ResourceResult> readResource(String uri) {
    return readResource(uri, CallOptions.defaults());
  }

  CompletableFuture<ResourceResult> readResource(String uri, CallOptions options);

  default CompletableFuture<PromptResult> getPrompt(String name, Map<String, String> arguments) {
    return getPrompt(name, arguments, CallOptions.defaults());
  }

  CompletableFuture<PromptResult> getPrompt(
      String name, Map<String, String> arguments, CallOptions options);

  default CompletableFuture<Completion> complete(CompletionRequest request) {
    return complete(request, CallOptions.defaults());
  }

  CompletableFuture<Completion> complete(CompletionRequest request, CallOptions options);

  default CompletableFuture<Map<String, @Nullable Object>> request(
      String method, Map<String, ?> params) {
    return request(method, params, CallOptions.defaults());
  }

  CompletableFuture<Map<String, @Nullable Object>> request(
      String method, Map<String, ?> params, CallOptions options);

  CompletableFuture<Subscription> subscribe(String uri, SubscriptionListener listener);

  CompletableFuture<Void> setLogLevel(LogLevel level);

  CompletableFuture<Void> awaitPhase(Phase phase, Duration timeout);

  CompletableFuture<Void> acknowledge(OpenCall recovered);
}
