package dev.hawser.langchain4j;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.hawser.Json;
import dev.hawser.api.CallOptions;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpException;
import dev.hawser.api.model.ToolResult;
import dev.hawser.policy.ModelText;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Runs one of a client's merged tools. A result's object is the whole {@link ToolResult}. */
record MergedTool(McpClient client, String name, CallOptions options) implements ToolExecutor {
  /** Not every model's API has a flag for errors, so the text says it too. */
  private static final String ERROR = "Error: ";

  @Override
  public String execute(ToolExecutionRequest request, @Nullable Object memoryId) {
    return call(request).resultText();
  }

  @Override
  public ToolExecutionResult executeWithContext(
      ToolExecutionRequest request, InvocationContext context) {
    return call(request);
  }

  @Override
  public CompletableFuture<ToolExecutionResult> executeAsync(
      ToolExecutionRequest request, InvocationContext context) {
    String text = requireNonNullElse(request.arguments(), "").strip();
    Map<String, @Nullable Object> arguments;
    try {
      arguments = text.isEmpty() || text.equals("null") ? Map.of() : Json.parseObject(text);
    } catch (IllegalArgumentException e) {
      // The blocking call refuses the same arguments at once, and in words for the model.
      return completedFuture(call(request));
    }
    CompletableFuture<ToolResult> call = client.callToolAsync(name, arguments, options);
    CompletableFuture<ToolExecutionResult> result =
        call.exceptionally(MergedTool::recover).thenApply(MergedTool::convert);
    result.whenComplete((value, error) -> call.cancel(true));
    return result;
  }

  private ToolExecutionResult call(ToolExecutionRequest request) {
    try {
      return convert(ModelText.call(client, name, request.arguments(), options));
    } catch (McpException interrupted) {
      // LangChain4j's error handler may show this message to the model.
      throw interrupted.toBuilder().message(ERROR + ModelText.of(interrupted)).build();
    }
  }

  private static ToolResult recover(Throwable error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof McpException failure) {
        return ModelText.asResult(failure);
      }
    }
    throw new CompletionException(error);
  }

  private static ToolExecutionResult convert(ToolResult result) {
    return ToolExecutionResult.builder()
        .isError(result.isError())
        .result(result)
        .resultText((result.isError() ? ERROR : "") + ModelText.of(result))
        .build();
  }
}
