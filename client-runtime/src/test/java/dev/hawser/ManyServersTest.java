package dev.hawser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.hawser.api.CallOptions;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.Phase;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.api.ToolOrigin;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyServersTest extends ClientFixture {
  @Test
  void brokenServersHoldUpNoOthers() {
    TestServer server = own(TestServer.builder().start());
    client.add(
        ServerConfig.stdio("hangs", "sh", "-c", "cat >/dev/null")
            .timeouts(Timeouts.builder().connect(Duration.ofHours(1)).build())
            .build());
    client.add(ServerConfig.stdio("crashes", "sh", "-c", "exit 7").build());
    client.add(ServerConfig.stdio("absent", "no-such-program").build());
    List<String> names = IntStream.range(10, 27).mapToObj(i -> "s" + i).toList();
    names.forEach(name -> client.add(ServerConfig.remote(name, server.httpUrl()).build()));

    names.forEach(
        name ->
            assertThat(client.callTool(name + "__echo", Map.of("text", name)).text())
                .isEqualTo(name));

    assertThat(client.tools(Duration.ZERO)).hasSize(17 * 5);
    assertThat(client.connection("hangs").orElseThrow().lifecycle().phase())
        .isIn(Phase.CONNECTING, Phase.INITIALIZING);
  }

  @Test
  void namesAndTheirOrderDoNotDependOnWhoElseIsThere() {
    TestServer server = own(TestServer.builder().samples(false).start());
    List.of("z", "a").forEach(name -> server.offering().tool(name, call -> call.replyText(name)));
    client.add(ServerConfig.remote("m", server.httpUrl()).build());
    assertThat(names()).containsExactly("m__a", "m__z");

    client.add(ServerConfig.remote("x", server.httpUrl()).build());
    client.add(ServerConfig.remote("b", server.httpUrl()).build());
    assertThat(names()).containsExactly("b__a", "b__z", "m__a", "m__z", "x__a", "x__z");

    client.remove("m");
    client.connection("x").orElseThrow().disable();
    assertThat(names()).containsExactly("b__a", "b__z");
    Checks.fails(
        ErrorCode.UNSUPPORTED_CAPABILITY,
        Delivery.NOT_SENT,
        () -> client.callTool("m__a", Map.of()));
  }

  @Test
  void awkwardNamesBecomeSafeAndDistinctAndRouteBack() {
    List<String> tools =
        List.of(
            "a.b",
            "a_b",
            "a/b",
            "b__c",
            "c",
            "日本語",
            "x".repeat(120),
            "x".repeat(121),
            "t_0123456789ab");
    List<String> servers = List.of("a", "a__b", "my server", "my.server", "s".repeat(64));
    for (String name : servers) {
      TestServer server = own(TestServer.builder().samples(false).start());
      tools.forEach(
          tool -> server.offering().tool(tool, call -> call.replyText(name + " " + tool)));
      client.add(ServerConfig.remote(name, server.webSocketUrl()).build());
    }

    assertThat(names())
        .hasSize(tools.size() * servers.size())
        .allMatch(name -> name.matches("[A-Za-z0-9_-]{1,64}"))
        .allSatisfy(
            name -> {
              ToolOrigin origin = client.origin(name).orElseThrow();
              assertThat(client.callTool(name, Map.of()).text())
                  .isEqualTo(origin.connection().name() + " " + origin.tool().name());
            });
  }

  @Test
  void aLazyServerStartsOnFirstUse() {
    TestServer server = own(TestServer.builder().start());
    McpConnection lazy =
        client.add(ServerConfig.remote("lazy", server.httpUrl()).lazy(true).build());
    echo(
        client.connect(
            ServerConfig.remote("eager", own(TestServer.builder().start()).httpUrl()).build()),
        "hi");
    assertThat(lazy.lifecycle().phase()).isEqualTo(Phase.IDLE);
    assertThat(server.received()).isEmpty();

    assertThat(client.callTool("lazy__echo", Map.of("text", "hi")).text()).isEqualTo("hi");
  }

  @Test
  void filtersHideToolsAndRefuseTheirCalls() {
    TestServer server = own(TestServer.builder().start());
    McpConnection connection =
        client.connect(
            ServerConfig.remote("s", server.httpUrl())
                .includeTools(List.of("e*", "add"))
                .excludeTools(List.of("add"))
                .build());

    assertThat(names()).containsExactly("s__echo");
    assertThat(connection.tools()).map(Tool::name).containsExactly("echo");
    Checks.fails(ErrorCode.DENIED, Delivery.NOT_SENT, () -> client.callTool("s__add", Map.of()));
    Checks.fails(ErrorCode.DENIED, Delivery.NOT_SENT, () -> connection.callTool("note", Map.of()));
    Checks.fails(
        ErrorCode.DENIED,
        Delivery.NOT_SENT,
        () -> connection.request("tools/call", Map.of("name", "add"), CallOptions.defaults()));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                connection.request(
                    "tools/call",
                    Map.of("name", new StringBuilder("add")),
                    CallOptions.defaults()));
    assertThat(server.received("tools/call")).isEmpty();
  }

  @Test
  void instructionsAreGivenByServer() {
    TestServer server = own(TestServer.builder().revisions("2025-11-25").start());
    server.always(
        "initialize",
        call ->
            call.proceed(
                reply ->
                    List.of(
                        reply
                            .replaceAll("\"instructions\":\"[^\"]*\",?", "")
                            .replace(
                                "\"protocolVersion\"",
                                "\"instructions\":\"Be brief.\",\"protocolVersion\"")
                            .replace(",}", "}"))));
    client.connect(ServerConfig.remote("s", server.httpUrl()).build());

    assertThat(client.instructions()).containsExactly(Map.entry("s", "Be brief."));
  }

  @Test
  void aMergedCallThatIsCancelledIsCancelledOnTheServer() throws Exception {
    TestServer server = own(TestServer.builder().start());
    BlockingQueue<Boolean> steps = new LinkedBlockingQueue<>();
    server
        .offering()
        .tool(
            "slow.tool",
            call -> {
              steps.add(true);
              steps.add(call.awaitCancellation(Checks.PATIENCE));
            });
    client.add(ServerConfig.remote("s", server.webSocketUrl()).build());
    String name = names().stream().filter(each -> each.contains("slow")).findFirst().orElseThrow();
    client.remove("s");
    client.add(ServerConfig.remote("s", server.webSocketUrl()).lazy(true).build());

    CompletableFuture<ToolResult> call =
        client.callToolAsync(name, Map.of(), CallOptions.defaults());
    Checks.next(steps);
    call.cancel(true);

    Checks.fails(ErrorCode.CANCELLED, Delivery.UNKNOWN, call::join);
    assertThat(Checks.next(steps)).isTrue();
  }

  @Test
  void aCallThatWaitsForAListingKeepsItsOwnTimeoutAndIsNotSent() {
    TestServer server = own(TestServer.builder().start());
    server.always("tools/list", Fault.error(-32603, "broken"));
    client.connect(ServerConfig.remote("broken", server.httpUrl()).build());
    client.add(ServerConfig.stdio("han.gs", "sh", "-c", "cat >/dev/null").build());

    Checks.fails(
        ErrorCode.RPC_ERROR, Delivery.NOT_SENT, () -> client.callTool("broken__echo", Map.of()));
    assertThat(
            Checks.fails(
                ErrorCode.TIMEOUT,
                Delivery.NOT_SENT,
                () ->
                    client.callTool(
                        "han_gs__echo_0123456789ab",
                        Map.of(),
                        CallOptions.builder().timeout(Duration.ofMillis(50)).build())))
        .hasMessageContaining("50 ms");
  }

  private List<String> names() {
    return client.tools(Checks.PATIENCE).stream().map(Tool::name).toList();
  }
}
