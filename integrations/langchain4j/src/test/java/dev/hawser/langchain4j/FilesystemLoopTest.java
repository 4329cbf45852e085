package dev.hawser.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.conformance.ToolLoopContract;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import java.util.List;

class FilesystemLoopTest extends ToolLoopContract {
  @Override
  protected List<String> run(List<Turn> turns) {
    ScriptedModel model = new ScriptedModel();
    turns.forEach(turn -> model.callAfter(turn.before(), turn.tool(), turn.arguments()));
    List<ToolExecutionResultMessage> results = model.run(HawserToolProvider.of(client));
    assertThat(results).allMatch(result -> result.isError() == result.text().startsWith("Error: "));
    return results.stream().map(ToolExecutionResultMessage::text).toList();
  }
}
