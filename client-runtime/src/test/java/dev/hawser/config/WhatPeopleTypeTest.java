package dev.hawser.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hawser.Hawser;
import dev.hawser.Json;
import dev.hawser.api.McpClient;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhatPeopleTypeTest {
  private static final String UNTIDY =
      """
      // My servers
      {
        "mcpServers": {
          /* the first */ "café": {"command": "x", "args": ["http://a//b", "ü",],},
        },
      }
      """;

  private Project project;

  @BeforeEach
  void makeProject(@TempDir Path root) throws IOException {
    project = new Project(root);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,false",
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16LE,false",
    "UTF-16BE,true",
    "UTF-16BE,false",
    "UTF-32LE,true",
    "windows-1252,false"
  })
  void theSameContentGivesTheSameServersHoweverItWasSaved(Charset charset, boolean bom)
      throws IOException {
    for (String end : List.of("\n", "\r\n", "\r")) {
      Path file =
          Files.write(
              project.folder.resolve("x.json"),
              ((bom ? "\uFEFF" : "") + UNTIDY.replace("\n", end)).getBytes(charset));

      ServerConfig server = Project.only(ConfigFiles.of(file).load());

      assertThat(server.name()).isEqualTo("café");
      assertThat(server.command()).containsExactly("x", "http://a//b", "ü");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'mcpServers':{~  'a': {'command' 'x'}}}|2",
        "{'mcpServers':{}}~~{'mcpServers':{}}|3",
        "{'mcpServers':{'a':{'command':'x'},~'a':{'command':'y'}}}|2",
        "{'mcpServers':{'a':{'command':'C:\\Users'}}}|1"
      })
  void aFileThatDoesNotParseIsNamedWithItsLineAndNeverRewritten(String text, int line)
      throws IOException {
    Path file = project.write("x.json", text.replace('~', '\n'));
    ConfigFiles files = project.files().file(file).build();
    byte[] before = Files.readAllBytes(file);

    assertThat(Project.refusal(files::load))
        .startsWith(file.toString())
        .containsPattern("line " + line + ", column \\d+");
    Project.refusal(() -> files.add(Scope.FILE, "b", Map.of("command", "x")));
    Project.refusal(() -> files.remove(Scope.FILE, "a"));
    assertThat(file).hasBinaryContent(before);
  }

  @ParameterizedTest
  @CsvSource({
    "type,streamableHttp",
    "type,streamable-http",
    "transport,streamable_http",
    "transportType,HTTP"
  })
  void everySpellingOfHttpIsOne(String key, String value) throws IOException {
    assertThat(
            project
                .server("{'url':'http://127.0.0.1:9/','" + key + "':'" + value + "'}")
                .transport())
        .contains(TransportKind.HTTP);
  }

  @Test
  void aUrlWithNoTypeIsDetected() throws IOException {
    assertThat(project.server("{'url':'http://127.0.0.1:9/'}").transport()).isEmpty();
  }

  @Test
  void nullIsEmptyAndNumbersAreText() throws IOException {
    assertThat(project.server("{'command':'x','env':null}").env()).isEmpty();
    ServerConfig server =
        project.server(
            "{'command':'x','args':[8080,1.10,true],'env':{'A':12345678901234567890,'B':false}}");
    assertThat(server.command()).containsExactly("x", "8080", "1.10", "true");
    assertThat(server.env()).isEqualTo(Map.of("A", "12345678901234567890", "B", "false"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'command':['x','y'],'env':{'K':'v'}}",
        "{'command':{'path':'x','args':['y'],'env':{'K':'v'}}}"
      })
  void aCommandMayBeAnArrayOrAnObject(String entry) throws IOException {
    assertThat(project.server(entry).command()).containsExactly("x", "y");
    assertThat(project.server(entry).env()).containsEntry("K", "v");
  }

  @Test
  void aWholeCommandLineIsTriedAsAPathAndThenExplained() throws IOException {
    ServerConfig server = project.server("{'command':'npx -y thing'}");

    assertThat(server.command()).containsExactly("npx -y thing");
    try (McpClient client = Hawser.builder().build()) {
      assertThatThrownBy(() -> client.connect(server)).hasMessageContaining("args");
    }
  }

  @Test
  void aLeadingTildeIsTheHome() throws IOException {
    ServerConfig server =
        project.server("{'command':'~/bin/x','args':['~/notes','a~/b','~other'],'cwd':'~'}");

    assertThat(server.command())
        .containsExactly(project.home + "/bin/x", project.home + "/notes", "a~/b", "~other");
    assertThat(server.directory()).contains(project.home);
  }

  @Test
  void aVariableOfTheEntrysOwnEnvIsLeftForTheChild() throws IOException {
    assertThat(
            project
                .server("{'command':'x','args':['Authorization:${TOKEN}'],'env':{'TOKEN':'t'}}")
                .command())
        .containsExactly("x", "Authorization:${TOKEN}");
  }

  @Test
  void everyMissingVariableIsNamedAndNoneIsSentAsTyped() throws IOException {
    assertThat(
            project.problem(
                "{'url':'http://${HOST}/','headers':{'A':'${KEY}','B':'${env:OTHER}'}}"))
        .contains("HOST, KEY, OTHER");
    assertThat(project.problem("{'url':'http://127.0.0.1:9/','headers':{'A':'${KEY'}}"))
        .contains("headers.A");
  }

  @Test
  void aBareDollarIsLiteralAndAValueIsExpandedOnce() throws IOException {
    project.environment.put("ONCE", "${HOME}$1\\");

    assertThat(project.server("{'command':'x','env':{'A':'pa$HOME$$','B':'${ONCE}'}}").env())
        .isEqualTo(Map.of("A", "pa$HOME$$", "B", "${HOME}$1\\"));
  }

  @Test
  void aSmallTimeoutOfAnUnknownDialectIsSecondsWithAWarning() throws IOException {
    Configuration loaded = project.loadEntry("{'command':'x','timeout':60}");

    assertThat(Project.only(loaded).timeouts().request()).hasSeconds(60);
    assertThat(loaded.warnings())
        .singleElement()
        .asString()
        .contains("'timeout' is read as seconds");
    assertThat(project.server("{'command':'x','timeout':1000}").timeouts().request()).hasSeconds(1);
  }

  @Test
  void placeholdersAndMisspeltKeysAreWarnedOfWithoutTheirValues() throws IOException {
    Configuration loaded =
        project.loadEntry("{'command':'x','env':{'KEY':'<YOUR_API_KEY>'},'agrs':['canary']}");

    assertThat(loaded.servers()).hasSize(1);
    assertThat(loaded.warnings())
        .allSatisfy(
            warning ->
                assertThat(warning)
                    .contains("servers.json, server 'a'")
                    .doesNotContain("YOUR", "canary"))
        .satisfiesExactly(
            first -> assertThat(first).contains("'env.KEY'"),
            second -> assertThat(second).contains("'agrs'", "Did you mean 'args'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'sandboxEnabled':true", "'sandbox':{'network':{}}"})
  void anEntryThatAsksForASandboxIsRefused(String key) throws IOException {
    assertThat(project.problem("{'command':'x'," + key + "}")).contains("sandbox");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7",
        "null",
        "{}",
        "{'command':''}",
        "{'command':[]}",
        "{'command':'x','args':[{}]}",
        "{'url':'not a url'}",
        "{'url':'ftp://a/'}",
        "{'command':'x','timeout':0}",
        "{'command':'x','timeout':'soon'}",
        "{'command':'x','type':'pigeon'}",
        "{'command':'x','type':'http'}",
        "{'command':'x','cwd':'\\u0000'}",
        "{'command':'x','discoveryCache':{'ttl':'9h'}}",
        "{'command':'x','command':'y'}"
      })
  void oneBadEntrySpoilsOnlyItself(String bad) throws IOException {
    Configuration loaded =
        project.load("x.json", "{'mcpServers':{'bad':" + bad + ",'good':{'command':'x'}}}");

    assertThat(Project.only(loaded).name()).isEqualTo("good");
    assertThat(loaded.entry("bad").orElseThrow().state()).isEqualTo(ServerEntry.State.INVALID);
    assertThat(loaded.warnings())
        .isNotEmpty()
        .allMatch(warning -> warning.contains("server 'bad'"));
  }

  @Test
  void secretsAreMaskedAndReferencesAreNot() throws IOException {
    ServerEntry entry =
        project
            .loadEntry(
                "{'command':'x','args':['--api-key','canary','--token=canary','postgres://u:canary@db/a','https://a/?k=canary','plain'],"
                    + "'env':{'A':'canary','B':'${HOME}','C':'${C:-canary}'},'headers':{'X':'canary'},'oauth':{'clientSecret':'canary','clientId':'me'}}")
            .entry("a")
            .orElseThrow();

    assertThat(Json.write(entry.maskedJson()) + entry)
        .doesNotContain("canary")
        .contains("${HOME}", "plain", "\"me\"", "@db/a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Authorization: token canary",
        "Cookie: a=b; sid=canary",
        "--password=ab&canary",
        "postgres://u:p@canary@h/db",
        "postgres://u:canary/x@h/db",
        "Uid=sa;Pwd=canary;",
        "--pwd canary"
      })
  void aSecretInAnArgumentIsMaskedWhole(String argument) throws IOException {
    assertThat(
            Json.write(
                project
                    .loadEntry("{'command':'x','args':['" + argument + "']}")
                    .entry("a")
                    .orElseThrow()
                    .maskedJson()))
        .contains("***")
        .doesNotContain("canary");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'nonesuch --api-key canary123'",
        "['sh','-c','echo bad $2 >&2; exit 1','sh','--api-key','canary123']"
      })
  void aSecretOnACommandLineStaysOutOfErrors(String command) throws IOException {
    ServerConfig server = project.server("{'command':" + command + "}");

    try (McpClient client = Hawser.builder().build()) {
      assertThatThrownBy(() -> client.connect(server))
          .hasMessageContaining("***")
          .hasMessageNotContaining("canary");
    }
  }

  @Test
  void aFileWithNoRootKeyHoldsServersUnlessItIsAnEditorsSettings() throws IOException {
    String text = "{'a':{'serverUrl':'http://127.0.0.1:9/'},'b':{'comand':'y'}}";

    assertThat(Project.only(project.load("plugin.json", text)).name()).isEqualTo("a");
    assertThat(project.load("settings.json", text).entries()).isEmpty();
  }

  @Test
  void anEntryOfGeminisDoesNotChangeHowOurOwnFilesAreRead() {
    ConfigFiles files = project.files().build();
    files.add(Scope.USER, "a", Map.of("command", "x", "env", Map.of("P", "pa$word")));
    files.add(Scope.USER, "b", Map.of("httpUrl", "http://127.0.0.1:9/"));

    assertThat(Project.only(files.load("a")).env()).containsEntry("P", "pa$word");
  }

  @Test
  void anEmptyFileThatWasNamedIsWarnedOfAndNoErrorSpeaksOfTheParser() throws IOException {
    assertThat(project.load("x.json", "").warnings())
        .singleElement()
        .asString()
        .contains("has no servers");
    assertThat(Project.refusal(() -> project.loadEntry("{'timeout':NaN}"))).endsWith("'NaN'");
  }
}
