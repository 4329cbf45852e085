package dev.hawser.springai;

import dev.hawser.conformance.ToolLoopContract;
import java.util.List;

class FilesystemLoopTest extends ToolLoopContract {
  @Override
  protected List<String> run(List<Turn> turns) {
    ScriptedModel model = new ScriptedModel();
    turns.forEach(turn -> model.callAfter(turn.before(), turn.tool(), turn.arguments()));
    return model.run(HawserToolCallbackProvider.of(client));
  }
}
