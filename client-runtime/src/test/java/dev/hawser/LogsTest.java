package dev.hawser;

import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpClient;
import dev.hawser.api.McpConnection;
import dev.hawser.api.RetryPolicy;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.fixture.Checks;
import dev.hawser.lifecycle.internal.Programs;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a user can follow at DEBUG. The host has a JVM of its own, since a level is set once. */
class LogsTest {
  private static final String SECRET = "canary-0123456789";

  @Test
  void theLogExplainsAConnectionAndItsCallsWithoutASecret() throws Exception {
    List<String> host = new ArrayList<>(Programs.java(LogsTest.class));
    host.add(1, "-Dorg.slf4j.simpleLogger.log.dev.hawser=debug");

    String log = Programs.run(Path.of("."), host);

    assertThat(log)
        .containsSubsequence(
            "dev.hawser.connection - Server 'child': IDLE -> CONNECTING in generation 1",
            "opening a transport: stdio",
            "the verdict of server/discover is STATELESS",
            "agreed on revision 2026-07-28 over stdio",
            "DISCOVERING -> READY",
            "dev.hawser.call - Server 'child': the tool 'echo' ended after",
            "a result",
            "RPC_ERROR, ANSWERED, tools/call failed with error -32000: bad key ***",
            "TIMEOUT, UNKNOWN",
            "Sending resources/read again in 20 ms",
            "resources/read ended after",
            "INTERNAL, NOT_SENT",
            "WARN dev.hawser.connection - Server 'slow' is still starting")
        .contains("dev.hawser.stderr - [child] key is ***", "[child] \\u001b[31mred")
        .containsOnlyOnce("ERROR dev.hawser.exception")
        .doesNotContain("canary", "\u001b");
  }

  public static void main(String[] arguments) {
    try (TestServer server = TestServer.builder().start();
        McpClient client =
            Hawser.builder().interceptor((call, next) -> next.proceed(call)).build()) {
      List<String> command =
          new ArrayList<>(
              List.of(
                  "sh",
                  "-c",
                  "printf 'key is %s\\n\\033[31mred\\n' \"$KEY\" >&2; exec \"$@\"",
                  "sh"));
      command.addAll(server.command());
      McpConnection child =
          client.connect(
              ServerConfig.stdio("child", command)
                  .env("KEY", SECRET + "\ncanary-second-line")
                  .timeouts(Timeouts.builder().probe(Checks.PATIENCE).build())
                  .retry(RetryPolicy.builder().initialBackoff(Duration.ofMillis(20)).build())
                  .build());
      child.callTool("echo", Map.of("text", SECRET));
      server.once("tools/call", Fault.error(-32000, "bad key " + SECRET));
      fails(ErrorCode.RPC_ERROR, Delivery.ANSWERED, () -> child.callTool("echo", Map.of()));
      server.once("tools/call", Fault.ignore());
      CallOptions brief = CallOptions.builder().timeout(Duration.ofSeconds(1)).build();
      fails(ErrorCode.TIMEOUT, Delivery.UNKNOWN, () -> child.callTool("echo", Map.of(), brief));
      server.once("resources/read", Fault.crash());
      child.readResource("sample://notes");
      // The fingerprint of a key needs the arguments parsed, and the parser refuses this.
      CallOptions keyed = CallOptions.builder().once("huge").build();
      Map<String, Object> huge = Map.of("text", new BigInteger("9".repeat(1002)));
      fails(ErrorCode.INTERNAL, Delivery.NOT_SENT, () -> child.callTool("echo", huge, keyed));
      client.add(ServerConfig.stdio("slow", "sh", "-c", "cat >/dev/null").build());
      client.tools(Duration.ZERO);
    }
  }
}
