package dev.hawser.benchmarks.peers;

import dev.hawser.Hawser;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ServerConfig;
import dev.hawser.internal.protocol.Session;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Hawser with its defaults: fencing, the ledger, limits and deadlines are all on. */
final class HawserDriver implements Driver {
  private final McpClient client;
  private final AtomicInteger names = new AtomicInteger();

  HawserDriver(Hawser.Builder builder) {
    client = builder.build();
  }

  @Override
  public Session overStdio(List<String> command) {
    return connect(ServerConfig.stdio(nextName(), command));
  }

  @Override
  public Session overHttp(URI url) {
    return connect(ServerConfig.remote(nextName(), url));
  }

  @Override
  public void close() {
    client.close();
  }

  private String nextName() {
    return "server-" + names.incrementAndGet();
  }

  private Session connect(ServerConfig.Builder config) {
    McpConnection connection =
        client.connect(config.protocolVersion(ProtocolVersion.V2025_11_25).build());
    return new Session() {
      @Override
      public Call prepare(int tag, int size) {
        return new ToolCall(connection, Map.of("tag", tag, "size", size));
      }

      @Override
      public void close() {
        client.remove(connection.name());
      }
    };
  }

  private record ToolCall(McpConnection connection, Map<String, Integer> arguments)
      implements Call {
    @Override
    public String make() {
      return connection.callTool(TOOL, arguments).text();
    }

    @Override
    public void start(BiConsumer<@Nullable String, @Nullable Throwable> done) {
      connection
          .async()
          .callTool(TOOL, arguments)
          .whenComplete(
              (result, error) -> done.accept(error == null ? result.text() : null, error));
    }
  }
}
