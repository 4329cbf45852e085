package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static dev.hawser.fixture.Checks.next;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.Phase;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.Subscription;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.Tool;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.Responder;
import dev.hawser.testkit.TestServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streamable HTTP in the stateless era. */
class StatelessHttpTest extends ClientFixture {
  private TestServer server;

  @BeforeEach
  void startServer() {
    server = own(TestServer.builder().revisions("2026-07-28").start());
  }

  @Test
  void methodAndNameAreMirroredAndNoSessionIsUsed() {
    server.offering().resource("file:///naïve notes", "text");
    McpConnection connection = connect();

    echo(connection, "hi");
    connection.readResource("file:///naïve notes");
    client.close();

    assertThat(headersOf("tools/call"))
        .containsEntry("mcp-method", "tools/call")
        .containsEntry("mcp-name", "echo")
        .containsEntry("accept", "application/json, text/event-stream");
    assertThat(headersOf("resources/read"))
        .containsEntry("mcp-name", "=?base64?ZmlsZTovLy9uYcOvdmUgbm90ZXM=?=");
    assertThat(headersOf("tools/list")).doesNotContainKeys("mcp-name", "mcp-session-id");
    assertThat(server.httpRequests("GET")).isEmpty();
    assertThat(server.httpRequests("DELETE")).isEmpty();
  }

  @Test
  void annotatedParametersAreMirroredAndEncoded() {
    offer(
        "query",
        """
        {'properties':{'region':{'type':'string','x-mcp-header':'Region'},'rows':{'type':'integer','x-mcp-header':'Rows'},
        'note':{'type':'string','x-mcp-header':'Note'},'absent':{'type':'string','x-mcp-header':'Absent'},'empty':{'type':'string','x-mcp-header':'Null'},
        'options':{'properties':{'dry':{'type':'boolean','x-mcp-header':'Dry'}}}}}""");

    connect()
        .callTool(
            "query",
            json(
                "{'region':'eu west','rows':-7,'note':'a\\r\\nInjected: 1','empty':null,'options':{'dry':false}}"));

    assertThat(headersOf("tools/call"))
        .containsEntry("mcp-param-region", "eu west")
        .containsEntry("mcp-param-rows", "-7")
        .containsEntry("mcp-param-dry", "false")
        .containsEntry("mcp-param-note", "=?base64?YQ0KSW5qZWN0ZWQ6IDE=?=")
        .doesNotContainKeys("mcp-param-absent", "mcp-param-null", "injected");
    assertThat(server.received("tools/call").get(0).arguments()).containsEntry("empty", null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'properties':{'a':{'type':'string','x-mcp-header':''}}}",
        "{'properties':{'a':{'type':'string','x-mcp-header':'Two Words'}}}",
        "{'properties':{'a':{'type':'number','x-mcp-header':'A'}}}",
        "{'properties':{'a':{'type':'object','x-mcp-header':'A'}}}",
        "{'properties':{'a':{'type':'string','x-mcp-header':'A'},'b':{'type':'string','x-mcp-header':'a'}}}",
        "{'properties':{'a':{'items':{'type':'string','x-mcp-header':'A'}}}}",
        "{'oneOf':[{'properties':{'a':{'type':'string','x-mcp-header':'A'}}}]}",
        "{'$defs':{'a':{'type':'string','x-mcp-header':'A'}}}"
      })
  void aToolWithABadAnnotationIsLeftOutAndTheRestStay(String schema) {
    offer("bad", schema);
    offer(
        "lookalike",
        "{'properties':{'x-mcp-header':{'type':'object','default':{'x-mcp-header':''}}}}");

    assertThat(connect().tools())
        .extracting(Tool::name)
        .contains("echo", "lookalike")
        .doesNotContain("bad");

    eventually(() -> assertThat(events.deviationKinds()).containsExactly("unusable-item"));
  }

  @Test
  void aHeaderMismatchListsTheToolsAgainAndSendsOnceMore() {
    server =
        own(
            TestServer.builder()
                .revisions("2026-07-28")
                .capabilities(Map.of("tools", Map.of()))
                .start());
    offer("query", "{}");
    McpConnection connection = connect();
    offer("query", "{'properties':{'region':{'type':'string','x-mcp-header':'Region'}}}");

    assertThat(connection.callTool("query", Map.of("region", "eu")).text()).isEqualTo("ran");
    assertThat(server.received("tools/call")).hasSize(2);

    server.always("tools/call", Fault.error(-32020, "never right"));
    fails(ErrorCode.RPC_ERROR, Delivery.NOT_SENT, () -> connection.callTool("query", Map.of()));
    assertThat(server.received("tools/call")).hasSize(4);
  }

  @Test
  void aCutListenStreamIsOpenedAgainWithoutFailingACall() throws Exception {
    CompletableFuture<Exchange> stream = new CompletableFuture<>();
    CompletableFuture<Exchange> held = new CompletableFuture<>();
    BlockingQueue<ResourceUpdate> updates = new LinkedBlockingQueue<>();
    McpConnection connection = connect();
    server.once(
        "subscriptions/listen",
        listen -> {
          stream.complete(listen);
          listen.proceed();
        });
    connection.subscribe(NOTES, updates::add);
    server.once("tools/call", held::complete);
    CompletableFuture<ToolResult> call = connection.async().callTool("echo", Map.of());

    stream.join().cut();

    assertThat(next(updates).isResync()).isTrue();
    held.join().replyText("spared");
    assertThat(call.join().text()).isEqualTo("spared");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void aRoundThatOnlyCarriesStateIsFollowedUpToTheLimit() {
    McpConnection connection = connect();
    Responder another =
        call -> call.reply(Map.of("resultType", "input_required", "requestState", "opaque"));

    server.once("tools/call", another);
    assertThat(echo(connection, "second round")).isEqualTo("second round");
    assertThat(server.received("tools/call").get(1).params())
        .containsEntry("requestState", "opaque");

    server.always("tools/call", another);
    assertThat(
            fails(ErrorCode.LIMIT_EXCEEDED, Delivery.ANSWERED, () -> echo(connection, "endless")))
        .hasMessageContaining("maxInputRounds");
    assertThat(server.received("tools/call")).hasSize(2 + 11);
  }

  @Test
  void aRoundThatWouldOnlyRepeatTheCallIsAViolation() {
    server.always("tools/call", call -> call.reply(Map.of("resultType", "input_required")));

    fails(ErrorCode.PROTOCOL_VIOLATION, Delivery.ANSWERED, () -> echo(connect(), ""));

    assertThat(server.received("tools/call")).hasSize(1);
  }

  @Test
  void aStreamThatIsRefusedForOneUriIsOpenedForTheRest() {
    McpConnection connection = connect();
    Subscription good = connection.subscribe(NOTES, update -> {});
    Subscription bad = connection.subscribe("sample://bytes", update -> {});
    server.always(
        "subscriptions/listen",
        listen -> {
          if (listen.request().params().toString().contains(bad.uri())) {
            listen.fail(-32602, "not that one", null);
          } else {
            listen.proceed();
          }
        });

    connection.reconnect();
    connection.awaitPhase(Phase.READY, Checks.PATIENCE);

    assertThat(List.of(good.isActive(), bad.isActive())).containsExactly(true, false);
    eventually(() -> assertThat(server.subscriptions()).containsExactly(NOTES));
  }

  @Test
  void anUnknownResultTypeIsAViolation() {
    server.once("tools/call", call -> call.reply(Map.of("resultType", "deferred")));

    assertThat(fails(ErrorCode.PROTOCOL_VIOLATION, Delivery.ANSWERED, () -> echo(connect(), "")))
        .hasMessageContaining("deferred");
  }

  private McpConnection connect() {
    return client.connect(Way.config(TransportKind.HTTP, server).build());
  }

  private void offer(String tool, String schema) {
    server
        .offering()
        .tool(Map.of("name", tool, "inputSchema", json(schema)), call -> call.replyText("ran"));
  }

  private Map<String, String> headersOf(String method) {
    return server.received(method).get(0).headers();
  }

  private static Map<String, Object> json(String text) {
    return Json.parseObject(text.replace('\'', '"'));
  }
}
