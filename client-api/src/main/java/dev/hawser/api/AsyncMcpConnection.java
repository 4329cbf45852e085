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
  /** Does as {@link McpConnection#tools()}. */
  CompletableFuture<List<Tool>> tools();

  /** Does as {@link McpConnection#resources()}. */
  CompletableFuture<List<Resource>> resources();

  /** Does as {@link McpConnection#resourceTemplates()}. */
  CompletableFuture<List<ResourceTemplate>> resourceTemplates();

  /** Does as {@link McpConnection#prompts()}. */
  CompletableFuture<List<Prompt>> prompts();

  /** Does as {@link McpConnection#callTool(String, Object)}. */
  default CompletableFuture<ToolResult> callTool(String name, Object arguments) {
    return callTool(name, arguments, CallOptions.defaults());
  }

  /** Does as {@link McpConnection#callTool(String, Object, CallOptions)}. */
  CompletableFuture<ToolResult> callTool(String name, Object arguments, CallOptions options);

  /** Does as {@link McpConnection#startTool(String, Object, CallOptions)}. */
  CompletableFuture<ToolTask> startTool(String name, Object arguments, CallOptions options);

  /** Does as {@link McpConnection#resumeTask(String, CallOptions)}. */
  CompletableFuture<ToolTask> resumeTask(String taskId, CallOptions options);

  /** Does as {@link McpConnection#readResource(String)}. */
  default CompletableFuture<ResourceResult> readResource(String uri) {
    return readResource(uri, CallOptions.defaults());
  }

  /** Does as {@link McpConnection#readResource(String, CallOptions)}. */
  CompletableFuture<ResourceResult> readResource(String uri, CallOptions options);

  /** Does as {@link McpConnection#getPrompt(String, Map)}. */
  default CompletableFuture<PromptResult> getPrompt(String name, Map<String, String> arguments) {
    return getPrompt(name, arguments, CallOptions.defaults());
  }

  /** Does as {@link McpConnection#getPrompt(String, Map, CallOptions)}. */
  CompletableFuture<PromptResult> getPrompt(
      String name, Map<String, String> arguments, CallOptions options);

  /** Does as {@link McpConnection#complete(CompletionRequest)}. */
  default CompletableFuture<Completion> complete(CompletionRequest request) {
    return complete(request, CallOptions.defaults());
  }

  /** Does as {@link McpConnection#complete(CompletionRequest, CallOptions)}. */
  CompletableFuture<Completion> complete(CompletionRequest request, CallOptions options);

  /** Does as {@link McpConnection#request(String, Map)}. */
  default CompletableFuture<Map<String, @Nullable Object>> request(
      String method, Map<String, ?> params) {
    return request(method, params, CallOptions.defaults());
  }

  /** Does as {@link McpConnection#request(String, Map, CallOptions)}. */
  CompletableFuture<Map<String, @Nullable Object>> request(
      String method, Map<String, ?> params, CallOptions options);

  /** Does as {@link McpConnection#subscribe(String, SubscriptionListener)}. */
  CompletableFuture<Subscription> subscribe(String uri, SubscriptionListener listener);

  /** Does as {@link McpConnection#setLogLevel(LogLevel)}. */
  CompletableFuture<Void> setLogLevel(LogLevel level);

  /** Does as {@link McpConnection#awaitPhase(Phase, Duration)}. */
  CompletableFuture<Void> awaitPhase(Phase phase, Duration timeout);

  /** Does as {@link McpConnection#acknowledge(OpenCall)}. */
  CompletableFuture<Void> acknowledge(OpenCall recovered);
}
