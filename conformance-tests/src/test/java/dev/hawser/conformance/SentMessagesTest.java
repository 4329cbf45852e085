package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.hawser.api.CallOptions;
import dev.hawser.api.CompletionRequest;
import dev.hawser.api.McpConnection;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Received;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Everything that the client sends is valid by the schema of the revision in force. */
class SentMessagesTest extends ClientFixture {
  private static final ObjectMapper JSON = new ObjectMapper();

  @ParameterizedTest
  @EnumSource(ProtocolVersion.class)
  void validateAgainstTheSchema(ProtocolVersion version) throws IOException {
    Specification.folder();
    TestServer server = own(TestServer.builder().revisions(version.id()).pageSize(2).start());
    exercise(client.connect(Way.config(TransportKind.WEBSOCKET, server).build()), server, version);

    Set<String> expected =
        new HashSet<>(
            List.of(
                "server/discover",
                "tools/list",
                "resources/list",
                "resources/templates/list",
                "prompts/list",
                "tools/call",
                "resources/read",
                "prompts/get",
                "completion/complete",
                "notifications/cancelled"));
    expected.addAll(
        version.isStateless()
            ? List.of("subscriptions/listen")
            : List.of(
                "initialize",
                "notifications/initialized",
                "resources/subscribe",
                "resources/unsubscribe",
                ""));
    eventually(
        () ->
            assertThat(server.received().stream().map(Received::method).collect(Collectors.toSet()))
                .isEqualTo(expected));
    Map<String, Schema> schemas = new HashMap<>();
    for (Received message : server.received()) {
      // The probe and the offer are sent before anything is agreed.
      ProtocolVersion inForce =
          message.method().equals("server/discover") ? ProtocolVersion.V2026_07_28 : version;
      for (String definition : definitions(message)) {
        assertThat(
                schemas
                    .computeIfAbsent(inForce + definition, key -> schema(inForce, definition))
                    .validate(JSON.<JsonNode>valueToTree(message.json())))
            .as("%s as %s", message, definition)
            .isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(ProtocolVersion.class)
  void theSchemasDoRefuseAWrongRequest(ProtocolVersion version) throws IOException {
    assertThat(
            schema(version, "ClientRequest")
                .validate(
                    JSON.readTree(
                        "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{}}")))
        .isNotEmpty();
  }

  private static void exercise(
      McpConnection connection, TestServer server, ProtocolVersion version) {
    connection.callTool(
        "fail", Map.of(), CallOptions.builder().meta(Map.of("com.example/trace", "t")).build());
    connection.readResource(NOTES);
    connection.getPrompt("explain", Map.of("word", "cleat"));
    connection.complete(
        CompletionRequest.forTemplate("sample://knots/{name}", "name", "b")
            .withKnownArguments(Map.of("rope", "hemp")));
    connection.complete(CompletionRequest.forPrompt("explain", "word", ""));
    connection.subscribe(NOTES, update -> {}).close();
    CompletableFuture<Exchange> held = new CompletableFuture<>();
    if (version.isStateless()) {
      server.once(
          "tools/call",
          call -> call.reply(Map.of("resultType", "input_required", "requestState", "s")));
    }
    server.once("tools/call", held::complete);
    CompletableFuture<ToolResult> call =
        connection.async().callTool("echo", Collections.singletonMap("text", null));
    if (!version.isStateless()) {
      held.join().sendRaw("{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"ping\"}");
      held.join().sendRaw("{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"roots/list\"}");
      eventually(() -> assertThat(server.received("")).hasSize(2));
    }
    held.join();
    call.cancel(true);
  }

  private static List<String> definitions(Received message) {
    if (message.method().isEmpty()) {
      return List.of("JSONRPCMessage");
    }
    return message.json().containsKey("id")
        ? List.of("JSONRPCRequest", "ClientRequest")
        : List.of("JSONRPCNotification", "ClientNotification");
  }

  private static Schema schema(ProtocolVersion version, String definition) {
    try {
      ObjectNode root =
          (ObjectNode)
              JSON.readTree(
                  Specification.folder().resolve(version.id()).resolve("schema.json").toFile());
      root.put("$ref", (root.has("$defs") ? "#/$defs/" : "#/definitions/") + definition);
      return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12).getSchema(root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
