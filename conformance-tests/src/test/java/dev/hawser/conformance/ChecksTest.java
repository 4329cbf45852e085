package dev.hawser.conformance;

import static dev.hawser.conformance.Defect.handshake;
import static dev.hawser.conformance.Defect.stateless;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.conformance.report.Check;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.conformance.report.Report;
import dev.hawser.conformance.report.Status;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.Exchange;
import dev.hawser.testkit.Fault;
import dev.hawser.testkit.HttpAnswer;
import dev.hawser.testkit.Received;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every check passes on the clean testkit server, and fails on one with its defect. */
class ChecksTest extends ClientFixture {
  private static final String DRAFT_4 =
      "{'name':'a','inputSchema':{'properties':{'b':{'minimum':0,'exclusiveMinimum':true}}}}";
  private static final Predicate<Received> LATER_PAGE =
      request -> request.params().containsKey("cursor");

  static Stream<Defect> defects() {
    return Stream.of(MessageDefects.ALL, TransportDefects.ALL, ExtensionDefects.ALL)
        .flatMap(List::stream);
  }

  @Test
  void everyCheckHasADefectAndALineInTheManual() throws IOException {
    String manual = Files.readString(Path.of("../docs/checks.md"));

    assertThat(defects().map(Defect::check))
        .containsExactlyInAnyOrderElementsOf(Conformance.checks().stream().map(Check::id).toList());
    assertThat(Conformance.checks())
        .hasSizeGreaterThanOrEqualTo(60)
        .allSatisfy(
            check ->
                assertThat(manual)
                    .contains(
                        "[`" + check.id() + "`](" + check.section() + ") | " + check.level()));
    assertThat(manual.replace("`", ""))
        .contains(
            Conformance.checks().stream().map(check -> "| " + check.expectation() + " |").toList());
  }

  @ParameterizedTest
  @MethodSource("defects")
  void findsItsDefect(Defect defect) {
    Conformance suite =
        own(defect.start()).suite().only(defect.check()).timeout(Duration.ofSeconds(2));

    assertThat(suite.run().results())
        .singleElement()
        .satisfies(
            result -> assertThat(result.status()).as(result.message()).isEqualTo(Status.FAILED));
  }

  static Stream<Arguments> allowed() {
    return Stream.of(
        passed(
            handshake(
                    "messages.json-rpc",
                    p ->
                        p.server.interceptAlways(
                            "prompts/list", HttpAnswer.status(200).body("text/plain", "OK")))
                .over(TransportKind.SSE)),
        passed(
            handshake(
                    "sse.endpoint",
                    p ->
                        p.tampered().onChunk =
                            chunk ->
                                chunk.replace(
                                    "event: endpoint", "event: hello\ndata: hi\n\nevent: endpoint"))
                .over(TransportKind.SSE)),
        passed(handshake("tools.valid-schemas", p -> p.tool(DRAFT_4)).in("2025-06-18")),
        passed(
            handshake(
                "model.hidden-characters",
                p ->
                    p.tool(
                        "{'name':'a','description':'Tabs\\tand lines\\r\\n, \\u0645\\u06cc\\u200c\\u0634\\u0648\\u062f, \\ud83d\\udc69\\u200d\\ud83d\\udcbb \\u26a0\\ufe0f'}"))),
        passed(
            handshake(
                "model.satisfiable-schemas",
                p ->
                    p.tool(
                        "{'name':'a','inputSchema':{'properties':{'old':false,'b':{'anyOf':[{'not':{}},{'type':'string'}]},'c':{'type':['string','number'],'minimum':2,'maximum':1},'d':{'$ref':'#'}}}}"))),
        passed(
            handshake(
                "model.accepted-schemas",
                p ->
                    p.tool(
                        "{'name':'a','inputSchema':{'properties':{'anyOf':{'default':{'type':'array'}}}}}"))),
        passed(
            handshake(
                "messages.stack-trace",
                p ->
                    p.server.always(
                        "prompts/list",
                        Fault.error(-32603, "Syntax error\n  at line 1:5, see notes.js:3")))));
  }

  static Stream<Arguments> noFault() {
    return Stream.of(
        skipped(
            handshake(
                    "tools.list",
                    p -> p.server.interceptAlways("tools/list", HttpAnswer.status(429)))
                .http(),
            "rate"),
        skipped(
            handshake(
                    "http.origin",
                    p ->
                        p.intercept(
                            request -> request.headers().containsKey("origin"),
                            HttpAnswer.status(429)))
                .http(),
            "rate"),
        skipped(
            handshake(
                    "robustness.malformed",
                    p -> p.server.interceptAlways("ping", HttpAnswer.status(429)))
                .http(),
            "rate"),
        skipped(
            handshake(
                    "auth.invalid-token", p -> p.intercept(request -> true, HttpAnswer.status(403)))
                .http(),
            "no sign of OAuth"));
  }

  static Stream<Arguments> easilyMissed() {
    HttpAnswer broken = HttpAnswer.status(502).body("text/html", "<h1>Bad Gateway</h1>");
    return Stream.of(
        failed(
            handshake(
                    "calls.answered",
                    p -> {
                      p.server.interceptAlways("tools/call", events("id: 1\ndata: \n\n"));
                      p.server.interceptAlways("GET", HttpAnswer.status(405));
                    })
                .http(),
            "resumes it with HTTP 405"),
        failed(
            handshake(
                    "negotiation.answers-probe",
                    p ->
                        p.server.interceptAlways(
                            "server/discover",
                            HttpAnswer.status(500)
                                .body(
                                    "application/json",
                                    "{\"jsonrpc\":\"2.0\",\"id\":$id,\"error\":{\"code\":-32603,\"message\":\"no\"}}")))
                .http(),
            "HTTP 500"),
        failed(handshake("tools.valid-schemas", p -> p.tool(DRAFT_4)), "is not valid"),
        failed(
            handshake(
                    "calls.answered",
                    p -> p.server.interceptAlways("tools/call", events(": bye\n\n")))
                .http(),
            "no answer"),
        failed(
            handshake("calls.answered", p -> p.server.interceptAlways("tools/call", broken)).http(),
            "HTTP 502"),
        failed(
            handshake(
                    "messages.all-answered", p -> p.server.interceptAlways("prompts/list", broken))
                .http(),
            "HTTP 502"),
        failed(
            handshake(
                    "jsonrpc.unknown-method",
                    p -> p.server.interceptAlways("hawser/hawser-check-no-such-thing", broken))
                .http(),
            "HTTP 502"),
        failed(
            handshake(
                "cancellation.stops",
                p -> p.server.always("tools/call", ChecksTest::dieIfCancelled)),
            "no answer to ping"),
        failed(
            handshake("negotiation.answers-probe", p -> p.answer("server/discover", "{}")),
            "a result"),
        failed(
            handshake(
                "tools.list", p -> p.when("tools/list", LATER_PAGE, page -> page.reply(Map.of()))),
            "tools is missing"));
  }

  static Stream<Arguments> undecidable() {
    return Stream.of(
        skipped(
            stateless(
                    "headers.encoded-name",
                    p ->
                        p.tampered().onRequest =
                            (headers, body) ->
                                headers.set("mcp-name", "hawser-check-no-such-thing"))
                .http(),
            "does not refuse"),
        skipped(
            handshake("pagination.no-overlap", ChecksTest::refuseLaterPages)
                .declaring("{'tools':{}}"),
            "no second page"),
        skipped(
            stateless("caching.one-scope", ChecksTest::refuseLaterPages).declaring("{'tools':{}}"),
            "no second page"),
        skipped(
            stateless("headers.name", p -> p.tool("{'name':'hawser-check-no-such-thing'}"))
                .http()
                .declaring("{'tools':{}}"),
            "it lists the name"),
        skipped(
            handshake("completion.unknown-prompt", p -> {}).declaring("{'completions':{}}"),
            "prompts"));
  }

  static Stream<Arguments> failedCalls() {
    return Stream.of(
        failed(
            handshake("calls.succeed", p -> p.server.offering().removeTool("locate")),
            "does not list the tool locate"),
        failed(
            handshake("calls.succeed", p -> {}).declaring("{}"), "does not list the tool locate"),
        failed(stateless("calls.succeed", p -> p.refuse("tools/call", -32602)), "error -32602"),
        failed(
            handshake(
                "calls.succeed",
                p -> {
                  p.withTask().edit("tools/list", "optional", "required");
                  p.edit("tasks/get", "completed", "working");
                }),
            "last status was working"),
        failed(
            handshake(
                "calls.succeed",
                p -> {
                  p.withTask().edit("tools/list", "optional", "required");
                  p.answer("tasks/result", "{'isError':true,'content':[]}");
                }),
            "isError"));
  }

  static Stream<Arguments> stackTraces() {
    return Stream.of(
            "TypeError: x\n    at run (file:///srv/index.mjs:10:3)",
            "Error\n    at process (node:internal/process/task_queues:95:5)",
            "java.lang.IllegalStateException\n\tat a.B.c(B.java:12)",
            "Traceback (most recent call last):\n  File",
            "panic\n\ngoroutine 7 [running]:",
            "Boom\r\n   at A.B() in C:\\src\\B.cs:line 7")
        .map(
            trace ->
                failed(
                    handshake(
                        "messages.stack-trace",
                        p ->
                            p.server.always(
                                "tools/call",
                                call ->
                                    call.reply(
                                        Map.of(
                                            "isError",
                                            true,
                                            "content",
                                            List.of(Map.of("type", "text", "text", trace)))))),
                    "stack trace"));
  }

  static Stream<Arguments> contradictions() {
    return Stream.of(
            "{'type':'string','enum':[1]}",
            "{'enum':[]}",
            "{'type':'array','minItems':2,'maxItems':1}",
            "{'type':'number','minimum':1,'exclusiveMaximum':1}",
            "{'type':'object','required':['x'],'additionalProperties':false}",
            "{'allOf':[{'type':'string'},{'type':'number'}]}",
            "{'anyOf':[{'enum':[]},false]}",
            "{'$ref':'#/$defs/none'}")
        .map(
            schema ->
                failed(
                    handshake(
                        "model.satisfiable-schemas",
                        p ->
                            p.tool(
                                "{'name':'a','inputSchema':{'$defs':{'none':{'enum':[]}},'properties':{'b':"
                                    + schema
                                    + "}}}")),
                    "inputSchema.properties.b"));
  }

  @ParameterizedTest
  @MethodSource({
    "allowed",
    "easilyMissed",
    "undecidable",
    "noFault",
    "failedCalls",
    "stackTraces",
    "contradictions"
  })
  void judgesABorderlineServer(Defect quirk, Status status, String message) {
    Conformance suite =
        own(quirk.start()).suite().only(quirk.check()).timeout(Duration.ofSeconds(2));

    CheckResult result = suite.run().results().get(0);

    assertThat(result.status()).as(result.message()).isEqualTo(status);
    assertThat(result.message()).contains(message);
  }

  @Test
  void theCleanServerFailsNoCheckAndPassesEachSomewhere() {
    List<Patient> patients = new ArrayList<>();
    for (TransportKind transport : TransportKind.values()) {
      patients.add(own(new Patient(TestServer.builder(), transport).extended()));
    }
    for (String revision : List.of("2024-11-05", "2025-03-26", "2025-06-18", "2026-07-28")) {
      patients.add(own(new Patient(TestServer.builder().revisions(revision), TransportKind.HTTP)));
    }
    patients.get(patients.size() - 1).guarded();

    TestServer toolless = own(TestServer.builder().samples(false).capabilities(Map.of()).start());
    Report bare =
        Conformance.of(ServerConfig.remote("bare", toolless.webSocketUrl()).build()).run();

    Report tasks =
        own(new Patient(TestServer.builder(), TransportKind.HTTP).withTask())
            .suite()
            .only("tasks")
            .run();
    assertThat(tasks.results())
        .flatMap(CheckResult::findings)
        .allMatch(finding -> finding.status() == Status.PASSED);
    List<CheckResult> results =
        Stream.concat(
                Stream.of(bare, tasks).flatMap(report -> report.results().stream()),
                patients.stream()
                    .flatMap(
                        patient -> Patient.withSlowCall(patient.suite()).run().results().stream()))
            .toList();

    assertThat(
            results.stream()
                .filter(result -> result.status() == Status.FAILED)
                .map(CheckResult::explanation))
        .isEmpty();
    assertThat(
            results.stream()
                .filter(result -> result.status() == Status.PASSED)
                .map(CheckResult::check)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(Conformance.checks());
  }

  private static Arguments passed(Defect quirk) {
    return Arguments.of(quirk, Status.PASSED, "");
  }

  private static Arguments skipped(Defect quirk, String reason) {
    return Arguments.of(quirk, Status.SKIPPED, reason);
  }

  private static Arguments failed(Defect quirk, String complaint) {
    return Arguments.of(quirk, Status.FAILED, complaint);
  }

  private static HttpAnswer events(String text) {
    return HttpAnswer.status(200).body("text/event-stream", text);
  }

  private static void refuseLaterPages(Patient patient) {
    patient.when("tools/list", LATER_PAGE, Fault.error(-32602, "no"));
  }

  private static void dieIfCancelled(Exchange call) throws Exception {
    call.progress(1, 2, "");
    if (call.awaitCancellation(Duration.ofMillis(600))) {
      call.cut();
    } else {
      call.proceed();
    }
  }
}
