package dev.hawser.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.fixture.Issuer;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command's dealings with its user. */
class AskingTest {
  private static final Map<String, Object> FORM =
      Json.parseObject(
          """
      {"message":"Book \\u001b[2J a berth","requestedSchema":{"required":["name","metres"],"properties":{
        "name":{"type":"string"}, "metres":{"type":"integer","maximum":40}, "power":{"type":"boolean","default":true},
        "quay":{"type":"string","oneOf":[{"const":"n","title":"North"},{"const":"s","title":"South"}]},
        "extras":{"type":"array","items":{"enum":["water","fuel"]}}, "note":{"type":"string"}}}}""");

  @TempDir Path home;
  @AutoClose private final TestServer server = TestServer.builder().start();

  @BeforeEach
  void offerForm() {
    server
        .offering()
        .tool("book", call -> call.replyText(Json.write(call.ask("elicitation/create", FORM))));
  }

  @Test
  void aFormIsFilledInAtATerminalAndWhatIsWrongIsAskedAgain() {
    Run run = run("y\n\nÅse\nten\n41\n12\n\n2\nfuel, 1\n\n\n", true, "call", "book");

    assertThat(run.json())
        .isEqualTo(
            Map.of(
                "action",
                "accept",
                "content",
                Map.of(
                    "name",
                    "Åse",
                    "metres",
                    12,
                    "power",
                    true,
                    "quay",
                    "s",
                    "extras",
                    List.of("fuel", "water"))));
    assertThat(run.err())
        .contains(
            "asks: Book \\u001b[2J a berth", "required", "whole number", "at most 40", "2) South");
  }

  @Test
  void aFormCanBeDeclinedOrLeftAndIsNotOfferedWithoutATerminal() {
    assertThat(run("n\n", true, "call", "book").json()).isEqualTo(Map.of("action", "decline"));
    assertThat(run("y\nÅse\n", true, "call", "book").json()).isEqualTo(Map.of("action", "cancel"));
    assertThat(run("y\n", false, "call", "book").err()).contains("UNSUPPORTED_CAPABILITY");
  }

  @ParameterizedTest
  @CsvSource({"y,accept,1", "'',decline,0"})
  void aPageIsOpenedOnlyIfTheUserAgrees(String typed, String action, int visits) {
    server
        .offering()
        .tool(
            "pay",
            call ->
                call.replyText(
                    call.ask(
                            "elicitation/create",
                            Map.of(
                                "mode",
                                "url",
                                "message",
                                "Pay",
                                "url",
                                server.httpUrl().toString()))
                        .get("action")
                        .toString()));

    assertThat(run(typed + "\n\n", true, "call", "pay").out()).isEqualTo(action + "\n");
    assertThat(server.httpRequests("GET")).hasSize(visits);
  }

  @Test
  void aScriptIsToldToLogInAndThenUsesTheTokenUntilLogout() {
    try (Issuer issuer = new Issuer()) {
      assertThat(run("", false, "login").out()).contains("has no OAuth");
      issuer.guard(server);

      assertThat(run("", false, "tools").err()).contains("Run 'hawser login'", "UNAUTHORIZED");
      assertThat(run("", false, "login").out()).startsWith("Signed in");
      assertThat(run("", false, "call", "echo", "text=hi", "--trace"))
          .satisfies(
              run -> assertThat(run.out() + run.err()).startsWith("hi").doesNotContain("canary"));
      assertThat(home.resolve(".local/state/hawser/tokens.json")).exists();
      assertThat(run("", false, "logout", "--json").json()).containsEntry("signedOut", true);
      assertThat(run("", false, "tools").status()).isEqualTo(3);
      assertThat(issuer.signIns).hasSize(1);
    }
  }

  @Test
  void aHeaderOnTheCommandLineIsSentInPlaceOfAStoredToken() throws IOException {
    Path file = home.resolve("servers.json");
    Files.writeString(
        file,
        Json.write(Map.of("mcpServers", Map.of("a", Map.of("url", server.httpUrl().toString())))));
    try (Issuer issuer = new Issuer()) {
      issuer.guard(server);
      assertThat(run("", false, "login").out()).startsWith("Signed in");
      server.guard(request -> Optional.empty());

      Run run =
          Run.of(
              List.of(
                  "call",
                  "echo",
                  "text=hi",
                  "--config",
                  file.toString(),
                  "-H",
                  "authorization: Bearer mine"),
              new byte[0],
              false,
              Map.of("HOME", home.toString()));

      assertThat(run.out()).isEqualTo("hi\n");
      assertThat(server.received("tools/call").get(0).headers())
          .containsEntry("authorization", "Bearer mine");
    }
  }

  private Run run(String typed, boolean terminal, String... arguments) {
    return Run.of(
        Stream.concat(Stream.of(arguments), Stream.of("--url", server.httpUrl().toString()))
            .toList(),
        typed.getBytes(UTF_8),
        terminal,
        Map.of("HOME", home.toString()));
  }
}
