package dev.hawser.conformance;

import static dev.hawser.fixture.Checks.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.hawser.api.CallOptions;
import dev.hawser.api.CompletionRequest;
import dev.hawser.api.Handlers;
import dev.hawser.api.McpConnection;
import dev.hawser.api.McpException;
import dev.hawser.api.ResourceUpdate;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ElicitationResult;
import dev.hawser.api.model.JsonView;
import dev.hawser.api.model.Progress;
import dev.hawser.api.model.SamplingResult;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each official example that a client receives is sent by a real server, and must come out of the
 * API whole.
 */
class OfficialExamplesTest extends ClientFixture {
  /** An independent reader, which keeps every digit. */
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  /**
   * The types that only a client sends. Any other that has no route below travels inside a raw
   * result.
   */
  private static final Pattern SENT =
      Pattern.compile(
          "(CallTool|Complete|Discover|GetPrompt|List(Prompts|Resources|ResourceTemplates|Tools)|Paginated|ReadResource|SubscriptionsListen)Request(Params)?|ClientCapabilities|(CreateMessage|Elicit|ListRoots)Result|InputResponses|Root");

  private final List<Map<String, Object>> asked = new CopyOnWriteArrayList<>();
  private TestServer server;

  static Stream<String> examples() throws IOException {
    Path folder = Specification.folder().resolve("2026-07-28/examples");
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(Files::isRegularFile)
          .map(folder::relativize)
          .filter(file -> !SENT.matcher(file.getName(0).toString()).matches())
          .map(Path::toString)
          .sorted()
          .toList()
          .stream();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void isReadWithNothingLost(String file) throws Exception {
    String type = Path.of(file).getName(0).toString();
    Map<String, Object> whole =
        JSON.readValue(
            Specification.folder().resolve("2026-07-28/examples").resolve(file).toFile(),
            new TypeReference<>() {});
    Map<String, Object> example = type.endsWith("ResultResponse") ? member(whole, "result") : whole;
    server = own(TestServer.builder().revisions("2026-07-28").start());

    if (type.endsWith("Error")) {
      Map<String, Object> error = example.containsKey("error") ? member(example, "error") : example;
      server.always(
          "tools/call",
          call ->
              call.fail(
                  (Integer) error.get("code"), (String) error.get("message"), error.get("data")));
      assertThat(
              catchThrowableOfType(McpException.class, () -> echo(connect(), ""))
                  .rpcError()
                  .orElseThrow()
                  .asMap())
          .isEqualTo(error);
    } else if (type.contains("Notification")) {
      notification(
          type.replaceFirst("Notification.*", ""),
          example.containsKey("method") ? member(example, "params") : example,
          example);
    } else {
      result(type.replaceFirst("Response$", ""), example);
    }
    assertThat(events.deviationKinds()).isSubsetOf("repeated-cursor");
  }

  private void result(String type, Map<String, Object> example) {
    switch (type) {
      case "CallToolResult" ->
          assertWhole(answer("tools/call", example).callTool("echo", Map.of()), example);
      case "ReadResourceResult" ->
          assertWhole(answer("resources/read", example).readResource(NOTES), example);
      case "GetPromptResult" ->
          assertWhole(answer("prompts/get", example).getPrompt("explain", Map.of()), example);
      case "CompleteResult" ->
          assertWhole(
              answer("completion/complete", example)
                  .complete(CompletionRequest.forPrompt("a", "b", "")),
              example);
      case "DiscoverResult" ->
          assertWhole(answer("server/discover", example).catalog().server().orElseThrow(), example);
      case "ServerCapabilities" ->
          assertThat(
                  answer(
                          "server/discover",
                          Map.of(
                              "supportedVersions", List.of("2026-07-28"), "capabilities", example))
                      .catalog()
                      .server()
                      .orElseThrow()
                      .capabilities())
              .isEqualTo(example);
      case "ListToolsResult" -> assertItems("tools/list", "tools", example, McpConnection::tools);
      case "ListPromptsResult" ->
          assertItems("prompts/list", "prompts", example, McpConnection::prompts);
      case "ListResourcesResult" ->
          assertItems("resources/list", "resources", example, McpConnection::resources);
      case "ListResourceTemplatesResult" ->
          assertItems(
              "resources/templates/list",
              "resourceTemplates",
              example,
              McpConnection::resourceTemplates);
      case "Tool" -> result("ListToolsResult", Map.of("tools", List.of(example)));
      case "Resource" -> result("ListResourcesResult", Map.of("resources", List.of(example)));
      case "TextContent",
          "ImageContent",
          "AudioContent",
          "ResourceLink",
          "EmbeddedResource",
          "ToolUseContent",
          "ToolResultContent" ->
          assertWhole(
              answer("tools/call", Map.of("content", List.of(example)))
                  .callTool("echo", Map.of())
                  .content()
                  .get(0),
              example);
      case "TextResourceContents", "BlobResourceContents" ->
          assertWhole(
              answer("resources/read", Map.of("contents", List.of(example)))
                  .readResource(NOTES)
                  .contents()
                  .get(0),
              example);
      default -> question(type, example);
    }
  }

  private void question(String type, Map<String, Object> example) {
    switch (type) {
      case "InputRequiredResult" -> assertAnswered(example);
      case "InputRequests" ->
          assertAnswered(Map.of("resultType", "input_required", "inputRequests", example));
      case "CreateMessageRequest", "ElicitRequest", "ListRootsRequest" ->
          question("InputRequests", Map.of("question", example));
      case "CreateMessageRequestParams" ->
          question(
              "CreateMessageRequest",
              Map.of("method", "sampling/createMessage", "params", example));
      case "ElicitRequestFormParams", "ElicitRequestURLParams" ->
          question("ElicitRequest", Map.of("method", "elicitation/create", "params", example));
      case "SamplingMessage" ->
          question("CreateMessageRequestParams", Map.of("messages", List.of(example)));
      case "ModelPreferences" ->
          question("CreateMessageRequestParams", Map.of("modelPreferences", example));
      default ->
          assertThat(
                  answer("acme/carry", Map.of("example", example)).request("acme/carry", Map.of()))
              .containsEntry("example", example);
    }
  }

  private void notification(String kind, Map<String, Object> params, Map<String, Object> example)
      throws Exception {
    switch (kind) {
      case "Progress" -> {
        CompletableFuture<Map<String, Object>> sent = new CompletableFuture<>();
        CompletableFuture<Progress> heard = new CompletableFuture<>();
        server.once(
            "tools/call",
            call -> {
              Map<String, Object> ours = new HashMap<>(params);
              ours.put(
                  "progressToken", member(call.request().params(), "_meta").get("progressToken"));
              sent.complete(ours);
              call.notify("notifications/progress", ours);
              call.proceed();
            });
        connect()
            .callTool("echo", Map.of(), CallOptions.builder().onProgress(heard::complete).build());
        assertWhole(heard.get(), sent.get());
      }
      case "LoggingMessage" -> {
        announce("notifications/message", params);
        eventually(
            () ->
                assertThat(events.logs)
                    .singleElement()
                    .satisfies(log -> assertThat(log.asMap()).containsAllEntriesOf(params)));
      }
      case "ResourceUpdated" -> {
        announce("notifications/resources/updated", params);
        eventually(
            () ->
                assertThat(events.updates)
                    .containsExactly(ResourceUpdate.of((String) params.get("uri"), false)));
      }
      case "ToolListChanged", "PromptListChanged", "ResourceListChanged" -> {
        announce((String) example.get("method"), params);
        eventually(
            () ->
                assertThat(
                        server.received(
                            kind.replace("ListChanged", "s/list").toLowerCase(Locale.ROOT)))
                    .hasSize(2));
      }
      default -> result("carried", example);
    }
  }

  /** Sends a notification on the client's own listen stream, whose id replaces the example's. */
  private void announce(String method, Map<String, Object> params) {
    CompletableFuture<Exchange> stream = new CompletableFuture<>();
    server.once(
        "subscriptions/listen",
        listen -> {
          stream.complete(listen);
          listen.proceed();
        });
    connect();
    Map<String, Object> tagged = new HashMap<>(params);
    tagged.put(
        "_meta",
        Map.of("io.modelcontextprotocol/subscriptionId", stream.join().request().json().get("id")));
    stream.join().notify(method, tagged);
  }

  /**
   * Each question reaches its handler whole, and the next round carries the answers and the state.
   */
  private void assertAnswered(Map<String, Object> round) {
    Map<String, Object> questions = member(round, "inputRequests");
    server.once("tools/call", call -> call.reply(round));

    echo(connect(), "");

    Map<String, Object> next = server.received("tools/call").get(1).params();
    assertThat(asked)
        .containsExactlyInAnyOrderElementsOf(
            questions.keySet().stream()
                .map(key -> member(member(questions, key), "params"))
                .toList());
    assertThat(member(next, "inputResponses").keySet()).isEqualTo(questions.keySet());
    assertThat(next.get("requestState")).isEqualTo(round.get("requestState"));
  }

  private <T> CompletableFuture<T> noting(Map<String, Object> question, T answer) {
    asked.add(question);
    return completedFuture(answer);
  }

  private void assertItems(
      String method,
      String field,
      Map<String, Object> page,
      Function<McpConnection, List<? extends JsonView>> list) {
    server.once(method, request -> request.reply(page));
    assertThat(
            list.apply(answer(method, Map.of(field, List.of()))).stream()
                .map(JsonView::asMap)
                .toList())
        .isEqualTo(page.get(field));
  }

  private static void assertWhole(JsonView view, Map<String, Object> example) {
    assertThat(view.asMap()).containsAllEntriesOf(example);
    assertThat(view.asMap().keySet())
        .isSubsetOf(
            Stream.concat(example.keySet().stream(), Stream.of("resultType", "ttlMs", "cacheScope"))
                .toList());
  }

  private McpConnection answer(String method, Map<String, Object> result) {
    server.always(method, request -> request.reply(result));
    return connect();
  }

  private McpConnection connect() {
    Handlers.Elicit declining =
        (name, request) -> noting(request.asMap(), ElicitationResult.decline());
    Handlers handlers =
        Handlers.builder()
            .formElicitation(declining)
            .urlElicitation(declining)
            .samplesWithTools(true)
            .sampling((name, request) -> noting(request.asMap(), SamplingResult.ofText("none", "")))
            .roots(name -> noting(Map.of(), List.of()))
            .build();
    return client.connect(Way.config(TransportKind.WEBSOCKET, server).handlers(handlers).build());
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> member(Map<String, Object> object, String key) {
    return (Map<String, Object>) object.getOrDefault(key, Map.of());
  }
}
