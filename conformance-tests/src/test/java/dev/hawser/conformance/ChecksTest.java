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
    return Stream.concat(MessageDefects.ALL.stream(), TransportDefects.ALL.stream());
  }

  @Test
  void everyCheckHasADefectAndALineInTheManual() throws IOException {
    String manual = Files.readString(Path.of("../docs/conformance.md"));

    assertThat(defects().map(Defect::check))
        .containsExactlyInAnyOrderElementsOf(Conformance.checks().stream().map(Check::id).toList());
    assertThat(Conformance.checks())
        .hasSizeGreaterThanOrEqualTo(60)
        .allSatisfy(
            check ->
                assertThat(manual)
                    .contains(
                        "[`" + check.id() + "`](" + check.section() + ") | " + check.level()));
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
        skipped(
            handshake(
                    "calls.answered",
                    p -> p.server.interceptAlways("tools/call", events("id: 1\ndata: \n\n")))
                .http(),
            "resume"),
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
            "no sign of OAuth"),
        skipped(
            handshake("completion.unknown-prompt", p -> {}).declaring("{'completions':{}}"),
            "prompts"));
  }

  static Stream<Arguments> easilyMissed() {
    HttpAnswer broken = HttpAnswer.status(502).body("text/html", "<h1>Bad Gateway</h1>");
    return Stream.of(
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
            "tools is missing"),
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
            "it lists the name"));
  }

  @ParameterizedTest
  @MethodSource({"allowed", "easilyMissed"})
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
      patients.add(own(new Patient(TestServer.builder(), transport)));
    }
    for (String revision : List.of("2024-11-05", "2025-03-26", "2025-06-18", "2026-07-28")) {
      patients.add(own(new Patient(TestServer.builder().revisions(revision), TransportKind.HTTP)));
    }
    patients.get(patients.size() - 1).guarded();

    TestServer toolless = own(TestServer.builder().samples(false).capabilities(Map.of()).start());
    Report bare =
        Conformance.of(ServerConfig.remote("bare", toolless.webSocketUrl()).build()).run();

    List<CheckResult> results =
        Stream.concat(
                bare.results().stream(),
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
