package dev.hawser.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.Json;
import dev.hawser.lifecycle.internal.Programs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The official conformance suite judges the client, one scenario at a time. A client that does
 * nothing passes some, so the successes are counted too.
 */
class RefereeTest {
  private static final String REFEREE =
      "node_modules/@modelcontextprotocol/conformance/dist/index.js";

  @TempDir Path results;

  @BeforeAll
  @Timeout(600)
  static void install() throws Exception {
    Partners.install();
    String version = Programs.run(Path.of("."), List.of("node", "--version")).strip();
    Programs.assume(
        Integer.parseInt(version.replaceAll("v|\\..*", "")) >= 22,
        "The referee needs Node 22, and this is " + version);
  }

  @ParameterizedTest
  @CsvSource({"2025-11-25,18", "2026-07-28,32"})
  void everyRequiredScenarioIsRun(String revision, int count) throws Exception {
    String listing =
        Programs.run(results, Partners.node(REFEREE, "list", "--requirements", revision));
    List<String> required =
        listing
            .substring(listing.indexOf("Client scenarios"))
            .lines()
            .skip(1)
            .takeWhile(line -> !line.isBlank())
            .map(line -> revision + "," + line.replaceFirst(" *- ", ""))
            .toList();

    assertThat(required)
        .hasSize(count)
        .isSubsetOf(
            Files.readAllLines(Path.of("src/test/resources/referee.csv")).stream()
                .map(line -> line.replaceFirst(",[0-9]+$", ""))
                .toList());
  }

  @ParameterizedTest
  @CsvFileSource(resources = "/referee.csv")
  void passes(String revision, String scenario, int successes) throws Exception {
    String output;
    try (ServerSocket relays = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Thread(() -> RefereeDriver.serve(relays)).start();
      String relay =
          String.join(
              " ", Partners.node("referee-relay.js", Integer.toString(relays.getLocalPort())));
      // The scenarios of an extension belong to no revision, and run only with --force.
      output =
          Programs.run(
              results,
              Partners.node(
                  REFEREE,
                  "client",
                  "--command",
                  relay,
                  "--scenario",
                  scenario,
                  "--spec-version",
                  revision,
                  "--force",
                  "-o",
                  results.toString()));
    }

    List<Map<?, ?>> checks = new ArrayList<>();
    try (Stream<Path> files = Files.walk(results)) {
      Path file =
          files
              .filter(each -> each.endsWith("checks.json"))
              .findFirst()
              .orElseThrow(() -> new AssertionError(output));
      ((List<?>) Json.parse(Files.readString(file)))
          .forEach(check -> checks.add((Map<?, ?>) check));
    }
    assertThat(checks)
        .filteredOn(check -> Set.of("FAILURE", "WARNING").contains(check.get("status")))
        .isEmpty();
    // A check may be recorded once for each request.
    assertThat(
            checks.stream()
                .filter(check -> check.get("status").equals("SUCCESS"))
                .map(check -> check.get("id") + " " + check.get("name"))
                .distinct()
                .count())
        .as("%s %s", revision, scenario)
        .isEqualTo(successes);
  }
}
