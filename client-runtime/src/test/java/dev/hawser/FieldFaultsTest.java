package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.Timeouts;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.Tool;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Fronts;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.HttpAnswer;
import dev.hawser.testkit.TestServer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.WebSocketFrame;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Faults from the field that need a server of their own. The rest are in the tests of their
 * transport or feature.
 */
class FieldFaultsTest extends ClientFixture {
  private static final String HELLO =
      "{\"protocolVersion\":\"2024-11-05\",\"supportedVersions\":[\"2026-07-28\"],\"capabilities\":{}}";

  @ParameterizedTest
  @ValueSource(ints = {200, 202, 204})
  void anySuccessAcceptsANotification(int status) {
    TestServer server =
        own(TestServer.builder().revisions("2025-11-25").capabilities(Map.of()).start());
    server.interceptOnce(
        "notifications/initialized",
        HttpAnswer.status(status).body("text/plain", status == 202 ? "Accepted" : ""));

    assertThat(
            client
                .connect(Way.config(TransportKind.HTTP, server).build())
                .request("ping", Map.of()))
        .isEmpty();
    assertThat(events.deviations).isEmpty();
  }

  @Test
  void anHtmlPageFailsAtOnceWithItsStatusAndAShortExcerpt() {
    URI url =
        own(new Fronts())
            .http(
                request ->
                    request
                        .response()
                        .putHeader("content-type", "text/html")
                        .end("<html>Sign in" + " ".repeat(5000) + "</html>"));

    McpException failure =
        fails(
            ErrorCode.PROTOCOL_VIOLATION,
            Delivery.NOT_SENT,
            () -> client.connect(ServerConfig.remote("test", url).build()));

    assertThat(failure.getMessage())
        .contains("HTTP 200 (text/html)", "<html>Sign in")
        .hasSizeLessThan(700);
  }

  @Test
  void aPushStreamThatIsCutAgainAndAgainCostsNoGeneration() {
    TestServer server = own(TestServer.builder().revisions("2025-11-25").start());
    server.interceptAlways(
        "GET", HttpAnswer.status(200).body("TEXT/Event-Stream; charset=utf-8", ": bye\n\n"));
    McpConnection connection = client.connect(Way.config(TransportKind.HTTP, server).build());

    eventually(() -> assertThat(server.httpRequests("GET")).hasSizeGreaterThan(4));

    assertThat(echo(connection, "ready")).isEqualTo("ready");
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"gzip,application/json", "deflate,application/json", "gzip,text/event-stream"})
  void aCompressedReplyIsDecodedAndAnUnknownEncodingNamed(String encoding, String type) {
    String text =
        new Random(1)
            .ints(300_000, 'a', 'z')
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    URI url =
        own(new Fronts())
            .http(
                request ->
                    request
                        .body()
                        .onSuccess(
                            body -> {
                              String reply =
                                  reply(
                                      body,
                                      body.toString().contains("acme/")
                                          ? "{\"text\":\"" + text + "\"}"
                                          : HELLO);
                              byte[] compressed =
                                  compress(
                                      encoding,
                                      type.contains("json") ? reply : "data: " + reply + "\n\n");
                              compressed[0] +=
                                  (byte) (body.toString().contains("acme/damaged") ? 7 : 0);
                              request
                                  .response()
                                  .putHeader("content-type", type)
                                  .putHeader(
                                      "content-encoding",
                                      body.toString().contains("acme/br") ? "br" : encoding)
                                  .end(Buffer.buffer(compressed));
                            }));
    McpConnection connection = client.connect(ServerConfig.remote("test", url).build());

    assertThat(connection.request("acme/large", Map.of())).containsEntry("text", text);
    assertThat(
            fails(
                ErrorCode.PROTOCOL_VIOLATION,
                Delivery.UNKNOWN,
                () -> connection.request("acme/br", Map.of())))
        .hasMessageContaining("'br'");
    fails(
        ErrorCode.PROTOCOL_VIOLATION,
        Delivery.UNKNOWN,
        () -> connection.request("acme/damaged", Map.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "messages?s=1,/a/b/messages?s=1",
    "../m,/a/m",
    "/m,/m",
    "?s=%2F1,/a/b/sse?s=%2F1",
    "../../../m,/m"
  })
  void legacySseResolvesItsEndpointAndSettlesOnce(String endpoint, String resolved) {
    List<String> requests = new CopyOnWriteArrayList<>();
    McpConnection connection =
        client.connect(
            ServerConfig.remote(
                    "test", legacyServer(endpoint, requests).resolve("/a/b/sse?tenant=a%20b"))
                .transport(TransportKind.SSE)
                .build());

    assertThat(connection.request("acme/work", Map.of())).containsKey("protocolVersion");
    fails(
        ErrorCode.RPC_ERROR, Delivery.ANSWERED, () -> connection.request("acme/absent", Map.of()));

    assertThat(requests).containsOnly("/a/b/sse?tenant=a%20b", resolved);
    assertThat(connection.request("acme/work", Map.of())).isNotEmpty();
    assertThat(connection.lifecycle().generation()).isEqualTo(1);
  }

  @Test
  void legacySseRefusesAnEndpointOnAnotherOrigin() {
    TestServer elsewhere = own(TestServer.builder().start());
    URI url = legacyServer(elsewhere.httpUrl().toString(), new ArrayList<>());

    assertThat(
            fails(
                ErrorCode.PROTOCOL_VIOLATION,
                Delivery.NOT_SENT,
                () ->
                    client.connect(
                        ServerConfig.remote("test", url).transport(TransportKind.SSE).build())))
        .hasMessageContaining("another origin");
    assertThat(elsewhere.httpRequests("initialize")).isEmpty();
  }

  @Test
  void webSocketFragmentsAreJoinedAndABinaryFrameIsAViolation() {
    URI url =
        own(new Fronts())
            .http(
                request ->
                    request
                        .toWebSocket()
                        .onSuccess(
                            socket ->
                                socket.textMessageHandler(
                                    text -> {
                                      Buffer reply =
                                          Buffer.buffer(
                                              reply(
                                                  Buffer.buffer(text),
                                                  text.contains("acme/")
                                                      ? "{\"text\":\"é中\"}"
                                                      : HELLO));
                                      socket.writeFrame(
                                          text.contains("binary")
                                              ? WebSocketFrame.binaryFrame(reply.slice(0, 1), false)
                                              : WebSocketFrame.textFrame("{", false));
                                      for (int i = 1; i < reply.length(); i++) {
                                        socket.writeFrame(
                                            WebSocketFrame.continuationFrame(
                                                reply.getBuffer(i, i + 1),
                                                i == reply.length() - 1));
                                      }
                                    })));
    McpConnection connection =
        client.connect(ServerConfig.remote("test", url).transport(TransportKind.WEBSOCKET).build());

    assertThat(connection.request("acme/text", Map.of())).containsEntry("text", "é中");
    fails(
        ErrorCode.PROTOCOL_VIOLATION,
        Delivery.UNKNOWN,
        () -> connection.request("acme/binary", Map.of()));
  }

  @Test
  void aRefusedUpgradeWhoseBodyNeverEndsFailsAtOnce() {
    URI url =
        own(new Fronts())
            .http(
                request ->
                    request
                        .response()
                        .setStatusCode(403)
                        .setChunked(true)
                        .write("no entry " + "x".repeat(200_000)));

    assertThat(
            fails(
                ErrorCode.UNAUTHORIZED,
                Delivery.NOT_SENT,
                () ->
                    client.connect(
                        ServerConfig.remote("test", url)
                            .transport(TransportKind.WEBSOCKET)
                            .build())))
        .hasMessageContaining("no entry");
  }

  @Test
  void aWebSocketPingGetsItsPongAndASilentSocketIsGivenUp() {
    CompletableFuture<String> pong = new CompletableFuture<>();
    URI url =
        own(new Fronts())
            .http(
                request ->
                    request
                        .toWebSocket()
                        .onSuccess(
                            socket -> {
                              socket
                                  .pongHandler(data -> pong.complete(data.toString()))
                                  .writePing(Buffer.buffer("ahoy"));
                              socket.textMessageHandler(
                                  text -> {
                                    if (text.contains("\"id\":1,")) {
                                      socket.writeTextMessage(reply(Buffer.buffer(text), HELLO));
                                    }
                                  });
                            }));
    assertThat(
            client
                .connect(
                    ServerConfig.remote("pinging", url).transport(TransportKind.WEBSOCKET).build())
                .lifecycle()
                .phase())
        .isEqualTo(Phase.READY);
    assertThat(pong.join()).isEqualTo("ahoy");

    Fronts fronts = own(new Fronts());
    URI relayed = fronts.relay(own(TestServer.builder().start()).webSocketUrl());
    McpConnection connection =
        client.connect(
            ServerConfig.remote("silent", relayed)
                .timeouts(Timeouts.builder().quiet(Duration.ofMillis(200)).build())
                .build());
    fronts.silenceOpenConnections();

    awaitGeneration(connection, 2);
    assertThat(connection.lifecycle().lastError().orElseThrow())
        .hasMessageContaining("nothing has arrived");
  }

  @Test
  void schemasPassUntouchedAndOnlyAnUnusableToolIsSkipped() {
    TestServer server = own(TestServer.builder().revisions("2025-03-26").start());
    Map<String, Object> odd =
        Json.parseObject(
            "{\"$defs\":{\"a\":{\"type\":\"array\"}},\"oneOf\":[{\"$ref\":\"#/$defs/a\"},true]}");
    server.once(
        "tools/list",
        list ->
            list.reply(
                Json.parseObject(
                    "{\"nextCursor\":null,\"tools\":[{\"name\":\"odd\",\"inputSchema\":"
                        + Json.write(odd)
                        + "},{\"name\":\"broken\",\"inputSchema\":\"text\"},7,{\"name\":\"bare\",\"description\":null,\"inputSchema\":null}]}")));
    server.once("tools/call", call -> call.proceed(reply -> List.of("[" + reply + "]")));
    McpConnection connection = client.connect(Way.config(TransportKind.STDIO, server).build());

    assertThat(connection.tools())
        .extracting(Tool::name, Tool::inputSchema, Tool::description)
        .containsExactly(
            tuple("odd", odd, Optional.empty()), tuple("bare", Map.of(), Optional.empty()));
    assertThat(connection.callTool("fail", Map.of()).isError()).as("a reply in a batch").isTrue();
    assertThat(server.received("tools/call").get(0).params()).containsEntry("arguments", Map.of());
    eventually(
        () ->
            assertThat(events.deviationKinds()).containsExactly("unusable-item", "unusable-item"));
  }

  @Test
  void aJvmThatExitsWithoutClosingEndsItsChildren(@TempDir Path folder) throws IOException {
    TestServer server = own(TestServer.builder().start());
    List<String> command =
        Stream.concat(
                Stream.of("sh", "-c", "trap '' TERM; sleep 600 & \"$@\"; wait", "wrapper"),
                server.command().stream())
            .toList();
    HarnessProcess harness =
        own(new HarnessProcess(folder.resolve("state.db").toString(), command));
    harness.ask("status");
    List<ProcessHandle> children = harness.process.descendants().toList();

    harness.process.toHandle().destroy();

    eventually(
        () -> assertThat(children).hasSize(3).allMatch(child -> child.info().command().isEmpty()));
  }

  /** Answers each POST with a JSON body that is not the reply, and sends an error both ways. */
  private URI legacyServer(String endpoint, List<String> requests) {
    AtomicReference<HttpServerResponse> stream = new AtomicReference<>();
    return own(new Fronts())
        .http(
            request ->
                request
                    .body()
                    .onSuccess(
                        body -> {
                          requests.add(request.uri());
                          if (request.method().equals(HttpMethod.GET)) {
                            stream.set(
                                request
                                    .response()
                                    .setChunked(true)
                                    .putHeader("content-type", "text/event-stream"));
                            stream.get().write("event: endpoint\r\ndata: " + endpoint + "\r\n\r\n");
                          } else if (body.toString().contains("acme/absent")) {
                            String error =
                                reply(
                                        body,
                                        "{\"code\":-32601,\"message\":\"no such method in this session\"}")
                                    .replace("result", "error");
                            request.response().setStatusCode(404).end(error);
                            stream.get().write("data: " + error + "\r\n\r\n");
                          } else {
                            request
                                .response()
                                .setStatusCode(202)
                                .end(reply(body, "{\"status\":\"accepted\"}"));
                            stream
                                .get()
                                .write(
                                    body.toString().contains("\"id\"")
                                        ? "data: " + reply(body, HELLO) + "\r\n\r\n"
                                        : ":\r\n");
                          }
                        }));
  }

  private static String reply(Buffer request, String result) {
    return "{\"jsonrpc\":\"2.0\",\"id\":"
        + Json.parseObject(request.toString()).get("id")
        + ",\"result\":"
        + result
        + "}";
  }

  private static byte[] compress(String encoding, String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        encoding.equals("gzip") ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
