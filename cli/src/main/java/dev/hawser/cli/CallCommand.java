package dev.hawser.cli;

import static java.util.Objects.requireNonNull;

import dev.hawser.Hawser;
import dev.hawser.api.CallOptions;
import dev.hawser.api.McpConnection;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "call", description = "Call a tool.")
final class CallCommand extends TargetCommand {
  @Parameters(index = "0", paramLabel = "TOOL", description = "The tool's name.")
  String tool = "";

  @Parameters(
      index = "1..*",
      paramLabel = "ARGUMENT",
      description = "key=text, which is converted as the tool's schema says, or key:=json.")
  List<String> pairs = new ArrayList<>();

  @Option(
      names = "--args",
      paramLabel = "JSON|@FILE|-",
      description = "The whole object of arguments.")
  String object = "{}";

  private @Nullable ToolArguments arguments;

  @Override
  void prepare(Hawser.Builder client) {
    arguments = new ToolArguments(JsonSource.read("--args", object, terminal().in), pairs);
  }

  @Override
  int run(McpConnection server) {
    Map<String, @Nullable Object> schema =
        server.catalog().tool(tool).map(Tool::inputSchema).orElse(Map.of());
    ToolResult result =
        server.callTool(
            tool,
            requireNonNull(arguments).convert(schema),
            CallOptions.builder().onProgress(new ProgressBar(terminal())).build());
    if (wantsJson()) {
      terminal().printJson(result);
    } else if (result.content().isEmpty()) {
      result.structuredContent().ifPresent(terminal()::printJson);
    } else {
      result.content().forEach(content -> terminal().print(ContentText.of(content)));
    }
    return result.isError() ? HawserCommand.TOOL_ERROR : HawserCommand.OK;
  }
}
