package dev.hawser.cli;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a server, whether it is used now or added to a file. */
final class EntryOptions {
  @Option(names = "--url", paramLabel = "URL", description = "An http, https, ws or wss server.")
  @Nullable String url;

  @Option(
      names = "--transport",
      paramLabel = "stdio|http|sse|ws",
      description = "Pin the transport instead of detecting it.")
  @Nullable TransportKind transport;

  @Option(
      names = "--protocol",
      paramLabel = "REVISION",
      description = "Pin the revision instead of negotiating it.")
  @Nullable ProtocolVersion protocol;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'Name: value'",
      description = "A header for every HTTP request.")
  List<String> headers = new ArrayList<>();

  @Option(
      names = {"-e", "--env"},
      paramLabel = "KEY=value",
      description = "A variable for the child, beside the terminal's.")
  List<String> variables = new ArrayList<>();
}
