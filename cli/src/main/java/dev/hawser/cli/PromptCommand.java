package dev.hawser.cli;

import dev.hawser.Hawser;
import dev.hawser.api.McpConnection;
import dev.hawser.api.model.PromptResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "prompt", description = "Get a prompt.")
final class PromptCommand extends TargetCommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "The prompt's name.")
  String name = "";

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "key=text.")
  List<String> pairs = new ArrayList<>();

  private final Map<String, String> arguments = new LinkedHashMap<>();

  @Override
  void prepare(Hawser.Builder client) {
    for (String pair : pairs) {
      Map.Entry<String, String> parts =
          Usage.split(pair, '=', "An argument must be key=text. A server's command goes after --");
      if (arguments.put(parts.getKey(), parts.getValue()) != null) {
        throw Usage.error("The argument " + parts.getKey() + " is given twice");
      }
    }
  }

  @Override
  int run(McpConnection server) {
    PromptResult result = server.getPrompt(name, arguments);
    if (wantsJson()) {
      terminal().printJson(result);
    } else {
      result
          .messages()
          .forEach(
              message ->
                  terminal().print(message.role() + ": " + ContentText.of(message.content())));
    }
    return HawserCommand.OK;
  }
}
