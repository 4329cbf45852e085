package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.TestServer;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The fixture's leak check covers threads, descriptors and children. This adds orphans and Netty's
 * buffers.
 */
class CyclesTest extends ClientFixture {
  private static final String STUBBORN =
      """
      trap '' TERM
      sleep 600 &
      echo $! >> "$0"
      read -r initialize
      echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25","capabilities":{}}}'
      wait
      """;

  @Test
  void fiveHundredCyclesLeaveNothing(@TempDir Path folder) throws IOException {
    List<String> leaks = new CopyOnWriteArrayList<>();
    ResourceLeakDetector.Level level = ResourceLeakDetector.getLevel();
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
    ByteBufUtil.setLeakListener((type, records) -> leaks.add(records));
    own(() -> ResourceLeakDetector.setLevel(level));
    TestServer server = own(TestServer.builder().start());
    Path pids = folder.resolve("pids");

    for (int cycle = 0; cycle < 500; cycle++) {
      TransportKind transport = TransportKind.values()[cycle % 4];
      try (McpClient brief = Hawser.builder().build()) {
        if (transport == TransportKind.STDIO) {
          brief.connect(
              ServerConfig.stdio("test", "sh", "-c", STUBBORN, pids.toString())
                  .protocolVersion(ProtocolVersion.V2025_11_25)
                  .timeouts(Timeouts.builder().stop(Duration.ofMillis(10)).build())
                  .build());
        } else {
          McpConnection connection = brief.connect(Way.config(transport, server).build());
          assertThat(echo(connection, "hi")).isEqualTo("hi");
          connection.async().callTool("count", Map.of("steps", 100, "millis", 10));
        }
      }
    }

    List<Long> grandchildren = Files.readAllLines(pids).stream().map(Long::valueOf).toList();
    eventually(
        () ->
            assertThat(grandchildren)
                .hasSize(125)
                .noneMatch(
                    pid ->
                        ProcessHandle.of(pid)
                            .flatMap(process -> process.info().command())
                            .filter(command -> command.endsWith("sleep"))
                            .isPresent()));
    // One buffer is leaked on purpose. When it is reported, any earlier leak has been too.
    PooledByteBufAllocator.DEFAULT.directBuffer().touch("on purpose");
    eventually(
        () -> {
          System.gc();
          PooledByteBufAllocator.DEFAULT.directBuffer().release();
          assertThat(leaks).anyMatch(records -> records.contains("on purpose"));
        });
    assertThat(leaks).hasSize(1);
  }
}
