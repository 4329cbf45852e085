package dev.hawser.springai;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.ai.tool.definition.ToolDefinition;

/** A model that calls one tool in each turn of its script, and then says "Done." */
final class ScriptedModel implements ChatModel {
  /** The tools that the last request offered. */
  List<ToolDefinition> offered = List.of();

  private final List<String> results = new ArrayList<>();
  private final Queue<Supplier<AssistantMessage.ToolCall>> turns = new ArrayDeque<>();

  ScriptedModel call(String tool, String arguments) {
    return callAfter(() -> {}, tool, arguments);
  }

  ScriptedModel callAfter(Runnable event, String tool, String arguments) {
    String id = "call-" + turns.size();
    turns.add(
        () -> {
          event.run();
          return new AssistantMessage.ToolCall(id, "function", tool, arguments);
        });
    return this;
  }

  /** Runs the tool loop to its end, and returns the results that the model was shown. */
  List<String> run(ToolCallbackProvider tools) {
    return run(ChatClient.builder(this).defaultTools(tools).build());
  }

  List<String> run(ChatClient chat) {
    assertThat(chat.prompt("Go.").call().content()).isEqualTo("Done.");
    return results;
  }

  @Override
  public ChatOptions getOptions() {
    return ToolCallingChatOptions.builder().build();
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    offered =
        ((ToolCallingChatOptions) prompt.getOptions())
            .getToolCallbacks().stream().map(ToolCallback::getToolDefinition).toList();
    if (prompt.getInstructions().get(prompt.getInstructions().size() - 1)
        instanceof ToolResponseMessage message) {
      message.getResponses().forEach(response -> results.add(response.responseData()));
    }
    AssistantMessage answer =
        turns.isEmpty()
            ? new AssistantMessage("Done.")
            : AssistantMessage.builder()
                .content("")
                .toolCalls(List.of(turns.remove().get()))
                .build();
    return new ChatResponse(List.of(new Generation(answer)));
  }
}
