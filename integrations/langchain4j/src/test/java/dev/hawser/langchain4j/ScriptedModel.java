package dev.hawser.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.ToolProvider;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;

/** A model that calls one tool in each turn of its script, and then says "Done." */
final class ScriptedModel implements ChatModel {
  interface Assistant {
    String chat(String message);
  }

  /** The tools that the last request offered. */
  List<ToolSpecification> offered = List.of();

  private final List<ToolExecutionResultMessage> results = new ArrayList<>();
  private final Queue<Supplier<ToolExecutionRequest>> turns = new ArrayDeque<>();

  ScriptedModel call(String tool, String arguments) {
    return callAfter(() -> {}, tool, arguments);
  }

  ScriptedModel callAfter(Runnable event, String tool, String arguments) {
    String id = "call-" + turns.size();
    turns.add(
        () -> {
          event.run();
          return ToolExecutionRequest.builder().id(id).name(tool).arguments(arguments).build();
        });
    return this;
  }

  /** Runs the tool loop to its end, and returns the results that the model was shown. */
  List<ToolExecutionResultMessage> run(ToolProvider tools) {
    Assistant assistant =
        AiServices.builder(Assistant.class).chatModel(this).toolProvider(tools).build();
    assertThat(assistant.chat("Go.")).isEqualTo("Done.");
    return results;
  }

  @Override
  public ChatResponse doChat(ChatRequest request) {
    offered = request.toolSpecifications();
    if (request.messages().get(request.messages().size() - 1)
        instanceof ToolExecutionResultMessage result) {
      results.add(result);
    }
    return ChatResponse.builder()
        .aiMessage(turns.isEmpty() ? AiMessage.from("Done.") : AiMessage.from(turns.remove().get()))
        .build();
  }
}
