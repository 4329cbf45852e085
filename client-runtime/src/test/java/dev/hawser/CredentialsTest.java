package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.CachePolicy;
import dev.hawser.api.CallOptions;
import dev.hawser.api.Credentials;
import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.Checks;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Fronts;
import dev.hawser.fixture.Way;
import dev.hawser.internal.rpc.Request;
import dev.hawser.testkit.HttpAnswer;
import dev.hawser.testkit.Received;
import dev.hawser.testkit.TestServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CredentialsTest extends ClientFixture {
  @TempDir Path folder;
  private TestServer server;

  @BeforeEach
  void start() {
    server = own(TestServer.builder().start());
  }

  @ParameterizedTest
  @CsvSource({"HTTP,server/discover", "SSE,GET", "WEBSOCKET,GET"})
  void theHelperRunsForEachAttemptAndOnceMoreAfterARefusal(
      TransportKind transport, String firstRequest) {
    server.interceptOnce(firstRequest, HttpAnswer.status(401));

    McpConnection connection =
        client.connect(
            Way.config(transport, server)
                .transport(transport)
                .header("Authorization", "fixed")
                .headersHelper(countingHelper())
                .build());
    echo(connection, "");
    connection.reconnect();
    echo(connection, "");

    assertThat(tokensOf(server.received("tools/call")))
        .containsExactly("Bearer test-2", "Bearer test-3");
  }

  @Test
  void callsThatAreRefusedTogetherShareOneRunAndASecondRefusalIsFinal() {
    McpConnection connection =
        client.connect(
            Way.config(TransportKind.HTTP, server).headersHelper(countingHelper()).build());
    server.interceptAlways("tools/call", HttpAnswer.status(403));

    fails(ErrorCode.UNAUTHORIZED, Delivery.NOT_SENT, () -> echo(connection, ""));
    assertThat(tokensOf(server.httpRequests("tools/call")))
        .containsExactly("Bearer test-1", "Bearer test-2");

    server.behave();
    List<HttpServerRequest> held = new ArrayList<>();
    URI front =
        own(new Fronts())
            .http(
                request ->
                    request
                        .body()
                        .onSuccess(
                            body -> {
                              Object id = Json.parseObject(body.toString()).get("id");
                              if (!body.toString().contains("acme/work")
                                  || !request.getHeader("authorization").endsWith("-3")) {
                                request
                                    .response()
                                    .putHeader("content-type", "application/json")
                                    .end(
                                        "{\"jsonrpc\":\"2.0\",\"id\":"
                                            + id
                                            + ",\"result\":{\"supportedVersions\":[\"2026-07-28\"]}}");
                              } else if (held.add(request) && held.size() == 20) {
                                held.forEach(
                                    refused -> refused.response().setStatusCode(401).end());
                              }
                            }));
    McpConnection other =
        client.connect(ServerConfig.remote("other", front).headersHelper(countingHelper()).build());
    Stream.generate(() -> other.async().request("acme/work", Map.of()))
        .limit(20)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(folder.resolve("runs")).content().hasLineCount(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      echo canary; echo canary >&2; exit 7 | CONNECT_FAILED | exited with code 7
      echo '{"a": canary}' | CONNECT_FAILED | JSON object of strings
      yes canary | CONNECT_FAILED | more than 64 KiB
      sleep 600; echo canary | CONNECT_FAILED | did not finish within
      printf %s '{"a":"canary\\r\\nb: 1"}' | INVALID_CONFIG | control character
      """)
  void aHelperThatMisbehavesFailsTheAttemptAndIsNeverQuoted(
      String script, ErrorCode code, String complaint) {
    Duration patience = script.startsWith("sleep") ? Duration.ofMillis(200) : Checks.PATIENCE;
    ServerConfig config =
        Way.config(TransportKind.HTTP, server)
            .headersHelper(List.of("sh", "-c", script))
            .timeouts(Timeouts.builder().helper(patience).build())
            .build();

    assertThat(fails(code, Delivery.NOT_SENT, () -> client.connect(config)))
        .hasMessageContaining(complaint)
        .hasMessageNotContaining("canary")
        .hasNoCause();

    assertThat(server.received()).isEmpty();
  }

  @Test
  void whatAHelperForksNeitherHoldsItUpNorOutlivesIt() throws IOException {
    Path pid = folder.resolve("pid");

    client.connect(
        Way.config(TransportKind.HTTP, server)
            .headersHelper(
                List.of(
                    "sh", "-c", "sleep 600 & echo $! > \"$0\"; sleep 1; echo {}", pid.toString()))
            .build());

    long forked = Long.parseLong(Files.readString(pid).strip());
    eventually(
        () ->
            assertThat(ProcessHandle.of(forked).flatMap(process -> process.info().command()))
                .isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP", "SSE"})
  void aHookThatFailsOnceCostsNoGenerationAndACallThatAwaitsItsRenewalIsUnsent(
      TransportKind transport) {
    AtomicBoolean broken = new AtomicBoolean();
    CompletableFuture<Void> challenged = new CompletableFuture<>();
    McpConnection connection =
        client.connect(
            Way.config(transport, server)
                .credentials(
                    new Credentials() {
                      @Override
                      public CompletionStage<Map<String, String>> headers(Request request) {
                        return broken.getAndSet(false)
                            ? failedFuture(new IOException("vault is busy"))
                            : completedFuture(Map.of());
                      }

                      @Override
                      public CompletionStage<Boolean> onChallenge(Challenge challenge) {
                        challenged.complete(null);
                        return new CompletableFuture<>();
                      }
                    })
                .build());

    broken.set(true);
    assertThat(echo(connection, "second try")).isEqualTo("second try");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);

    server.interceptOnce("tools/call", HttpAnswer.status(401));
    CompletableFuture<ToolResult> call = connection.async().callTool("echo", Map.of());
    challenged.join();
    call.cancel(true);
    fails(ErrorCode.CANCELLED, Delivery.NOT_SENT, call::join);
  }

  @Test
  void theHookIsAskedForEachRequestAndHearsTheChallenge() {
    List<String> challenges = new CopyOnWriteArrayList<>();
    McpConnection connection =
        client.connect(
            Way.config(TransportKind.HTTP, server)
                .credentials(
                    new Credentials() {
                      @Override
                      public CompletionStage<Map<String, String>> headers(Request request) {
                        return completedFuture(
                            Map.of(
                                "Authorization",
                                request.method()
                                    + " "
                                    + request.url().getPath()
                                    + " "
                                    + challenges.size()
                                    + " "
                                    + Thread.currentThread()
                                        .getName()
                                        .startsWith("hawser-callback")));
                      }

                      @Override
                      public CompletionStage<Boolean> onChallenge(Challenge challenge) {
                        return completedFuture(
                            challenges.add(
                                challenge.status()
                                    + " "
                                    + challenge.authenticate()
                                    + " "
                                    + challenge.supplied().size()));
                      }
                    })
                .build());
    server.interceptOnce(
        "tools/call", HttpAnswer.status(401).header("WWW-Authenticate", "Bearer scope=\"write\""));

    assertThat(echo(connection, "signed in")).isEqualTo("signed in");

    assertThat(challenges).containsExactly("401 [Bearer scope=\"write\"] 1");
    assertThat(tokensOf(server.httpRequests("tools/call")))
        .containsExactly("POST /mcp 0 true", "POST /mcp 1 true");
    assertThat(server.received("tools/call")).hasSize(1);
  }

  @Test
  void aCallsOwnHeaderGoesWithItAloneAndCannotReplaceTheProtocols() {
    McpConnection connection =
        client.connect(
            Way.config(TransportKind.HTTP, server).header("Authorization", "shared").build());
    CallOptions options =
        CallOptions.builder().header("authorization", "mine").header("mcp-name", "other").build();

    connection.callTool("echo", Map.of(), options);
    echo(connection, "");

    assertThat(tokensOf(server.received("tools/call"))).containsExactly("mine", "shared");
    McpConnection socket =
        client.connect(ServerConfig.remote("socket", server.webSocketUrl()).build());
    fails(
        ErrorCode.INVALID_CONFIG,
        Delivery.NOT_SENT,
        () -> socket.callTool("echo", Map.of(), options));
    fails(
        ErrorCode.INVALID_CONFIG,
        Delivery.NOT_SENT,
        () -> CallOptions.builder().header("a", "b\nc"));
  }

  @Test
  void aCacheEntryIsBoundToTheHelpersOutput() {
    ServerConfig.Builder config =
        Way.config(TransportKind.HTTP, server).discoveryCache(CachePolicy.defaults());
    List<String> fixed = List.of("echo", "{\"Authorization\":\"Bearer same\"}");

    for (List<String> helper : List.of(fixed, fixed, countingHelper(), countingHelper())) {
      client.connect(config.headersHelper(helper).build());
      client.remove("test");
    }

    eventually(
        () ->
            assertThat(events.cacheUses)
                .extracting(status -> status.state().name())
                .containsExactlyInAnyOrder("MISS", "FRESH", "MISS", "MISS"));
  }

  @Test
  void cleartextGoesThroughANamedProxyWithItsCredentials() {
    Fronts fronts = own(new Fronts());
    ServerConfig.Builder config =
        Way.config(TransportKind.HTTP, server)
            .proxy(URI.create("http://crew:secret@127.0.0.1:" + fronts.proxy("crew:secret")));

    assertThat(echo(client.connect(config.build()), "proxied")).isEqualTo("proxied");

    assertThat(fronts.seen).containsOnly("POST " + server.httpUrl());
  }

  private List<String> countingHelper() {
    return List.of(
        "sh",
        "-c",
        "echo >> \"$0\"; printf '{\"Authorization\":\"Bearer %s-%d\"}' \"$MCP_SERVER_NAME\" $(wc -l < \"$0\")",
        folder.resolve("runs").toString());
  }

  private static List<String> tokensOf(List<Received> requests) {
    return requests.stream().map(request -> request.headers().get("authorization")).toList();
  }
}
