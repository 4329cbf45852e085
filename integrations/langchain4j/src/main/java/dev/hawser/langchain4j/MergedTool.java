package dev.hawser.langchain4j;

import dev.hawser.api.CallOptions;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpException;
import dev.hawser.api.model.ToolResult;
import dev.hawser.policy.ModelText;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.concurrent.CompletableFuture;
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
    CompletableFuture<ToolResult> call =
        ModelText.callAsync(client, name, request.arguments(), options);
    CompletableFuture<ToolExecutionResult> result = call.thenApply(MergedTool::convert);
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

  private static ToolExecutionResult convert(ToolResult result) {
    return ToolExecutionResult.builder()
        .isError(result.isError())
        .result(result)
        .resultText((result.isError() ? ERROR : "") + ModelText.of(result))
        .build();
  }
}
