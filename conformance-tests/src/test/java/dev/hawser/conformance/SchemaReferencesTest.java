package dev.hawser.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.api.ServerConfig;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.conformance.report.Report;
import dev.hawser.conformance.report.Status;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.TestServer;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaReferencesTest extends ClientFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      PASSED  | {'properties':{'a':{'$ref':'#/$defs/a~1b'}},'$defs':{'a/b':{}}}
      PASSED  | {'properties':{'a':{'$ref':'#/anyOf/1'}},'anyOf':[{},{}]}
      FAILED  | {'properties':{'a':{'$ref':'#/anyOf/2'}},'anyOf':[{},{}]}
      FAILED  | {'properties':{'default':{'$ref':'#/$defs/none'}}}
      SKIPPED | {'properties':{'a':{'default':{'$ref':'#/none'},'examples':[{'$ref':'b.json'}]}}}
      """)
  void aReferenceIsFollowedWhereASchemaStandsAndNotInData(Status expected, String schema) {
    TestServer server = own(TestServer.builder().revisions("2025-11-25").samples(false).start());
    server
        .offering()
        .tool(
            Map.of("name", "edit", "inputSchema", Json.parseObject(schema.replace('\'', '"'))),
            call -> call.replyText(""));

    Report report =
        Conformance.of(ServerConfig.remote("test", server.httpUrl()).build())
            .only("tools.references")
            .run();

    assertThat(report.results()).extracting(CheckResult::status).containsExactly(expected);
  }
}
