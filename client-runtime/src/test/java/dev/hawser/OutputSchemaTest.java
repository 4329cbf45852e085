package dev.hawser;

import static dev.hawser.fixture.Checks.eventually;
import static dev.hawser.fixture.Checks.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpConnection;
import dev.hawser.api.OutputCheck;
import dev.hawser.api.ProtocolDeviation;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ToolResult;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.fixture.Way;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputSchemaTest extends ClientFixture {
  private TestServer server;

  @BeforeEach
  void startServer() {
    server = own(TestServer.builder().start());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {'type':'object','required':['n']}                                                  | {'n':1}  | {}
      {'prefixItems':[{'type':'integer'}],'items':false}                                  | [1.0]    | [1,2]
      {'$schema':'http://json-schema.org/draft-07/schema#','items':[{'type':'string'}]}   | ['a',1]  | [1]
      {'$defs':{'n':{'pattern':'^a+$'}},'$ref':'#/$defs/n'}                               | 'aa'     | 'ab'
      {'type':'null'}                                                                     | null     | 0
      {'enum':[1,2.5],'format':'date'}                                                    | 2.50     | 3
      {'maximum':9007199254740992}                                                        | 1        | 9007199254740993
      """)
  void strictModeRefusesOnlyWhatDoesNotMatch(String schema, String good, String bad) {
    McpConnection connection = connect(schema, OutputCheck.STRICT);

    assertThat(answer(connection, good).isError()).isFalse();
    assertThat(
            fails(ErrorCode.PROTOCOL_VIOLATION, Delivery.ANSWERED, () -> answer(connection, bad)))
        .hasMessageContaining("does not match its outputSchema");
  }

  @Test
  void byDefaultAMismatchIsADeviationAndAnErrorResultIsNotChecked() {
    McpConnection connection =
        connect("{'type':'object'}", ServerConfig.stdio("a", "b").build().outputCheck());

    assertThat(answer(connection, "7").structuredContent()).contains(7);
    server.once("tools/call", call -> call.reply(Map.of("isError", true)));
    connection.callTool("typed", Map.of());
    server.once("tools/call", call -> call.replyText("text alone"));
    connection.callTool("typed", Map.of());

    eventually(
        () ->
            assertThat(events.deviations)
                .extracting(ProtocolDeviation::detail)
                .satisfiesExactly(
                    first -> assertThat(first).contains("object expected"),
                    second -> assertThat(second).contains("no structuredContent")));
  }

  @Test
  void nothingIsLoadedForAReference(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("any.json"), "{}");
    for (Object target :
        List.of(server.httpUrl(), file.toUri(), "classpath:simplelogger.properties")) {
      assertUnchecked("{'$ref':'" + target + "'}", "1");
      assertUnchecked("{'$schema':'" + target + "'}", "1");
    }
    assertThat(server.httpRequests("GET")).isEmpty();
  }

  @Test
  void aSchemaThatIsEndlessWorkIsGivenUp() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(
                level ->
                    "'d%d':{'anyOf':[{'$ref':'#/$defs/d%2$d'},{'$ref':'#/$defs/d%2$d'}]}"
                        .formatted(level, level + 1))
            .collect(Collectors.joining(","));

    assertUnchecked("{'$ref':'#'}", "1");
    assertUnchecked("{'$ref':'#/$defs/d0','$defs':{" + doubling + ",'d60':false}}", "1");
    assertUnchecked("{'pattern':'^(.*a){40}$'}", "'" + "a".repeat(80) + "!'");
    assertUnchecked("{'pattern':'" + "(|)".repeat(60) + "(?!)'}", "''");
    assertUnchecked("{'multipleOf':3}", "1e999999999");
  }

  private void assertUnchecked(String schema, String value) {
    McpConnection connection = connect(schema, OutputCheck.STRICT);
    assertThat(
            fails(ErrorCode.PROTOCOL_VIOLATION, Delivery.ANSWERED, () -> answer(connection, value)))
        .hasMessageContaining("could not be checked");
    client.remove("test");
  }

  private McpConnection connect(String schema, OutputCheck check) {
    server
        .offering()
        .tool(
            Map.of(
                "name",
                "typed",
                "inputSchema",
                Map.of("type", "object"),
                "outputSchema",
                Json.parse(schema.replace('\'', '"'))),
            Fault.ignore());
    return client.connect(Way.config(TransportKind.HTTP, server).outputCheck(check).build());
  }

  private ToolResult answer(McpConnection connection, String value) {
    server.once(
        "tools/call",
        call ->
            call.reply(
                Json.parseObject(
                    "{\"content\":[],\"structuredContent\":" + value.replace('\'', '"') + "}")));
    return connection.callTool("typed", Map.of());
  }
}
