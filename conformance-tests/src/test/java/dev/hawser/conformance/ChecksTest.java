package dev.hawser.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.conformance.report.Check;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.conformance.report.Report;
import dev.hawser.conformance.report.Status;
import dev.hawser.fixture.ClientFixture;
import dev.hawser.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every check passes on the clean testkit server, and fails on one with its defect. */
class ChecksTest extends ClientFixture {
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
}
