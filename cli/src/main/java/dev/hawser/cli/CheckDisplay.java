package dev.hawser.cli;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.conformance.report.Check;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.conformance.report.Report;
import dev.hawser.conformance.report.Status;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Shows a run of the conformance suite: a line for each result as it comes, and then each failure
 * in full.
 */
record CheckDisplay(Terminal terminal) {
  private static final int WIDEST_EVIDENCE = 400;

  void started(Check check, ProtocolVersion revision) {
    terminal.status("Checking " + check.id() + " in " + revision);
  }

  void finished(CheckResult result) {
    String line =
        String.format(
            "%-32s %-6s %s",
            result.check().id(),
            result.check().level(),
            result.status() == Status.PASSED
                ? ""
                : Table.shorten(Terminal.oneLine(result.message()), 110));
    switch (result.status()) {
      case PASSED -> terminal.tagged("pass", Terminal.GREEN, line.strip());
      case FAILED ->
          terminal.tagged("FAIL", result.failsTheRun() ? Terminal.RED : Terminal.YELLOW, line);
      default -> terminal.tagged("skip", Terminal.FAINT, line);
    }
  }

  void summarize(Report report) {
    List<CheckResult> failures =
        report.results().stream()
            .filter(result -> result.status() == Status.FAILED)
            .sorted(Comparator.comparing(result -> result.check().level()))
            .toList();
    for (CheckResult failure : failures) {
      terminal.heading(
          "\n"
              + failure.check().id()
              + " ("
              + failure.check().level()
              + (failure.isKnown() ? ", in the baseline)" : ")"));
      failure
          .explanation()
          .forEach(
              line ->
                  terminal.print("  " + Table.shorten(Terminal.oneLine(line), WIDEST_EVIDENCE)));
    }
    report.results().stream()
        .filter(result -> result.isKnown() && result.status() == Status.PASSED)
        .forEach(
            result ->
                terminal.note(result.check().id() + " passes now, and can leave the baseline"));
    String levels =
        failures.stream()
            .collect(
                Collectors.groupingBy(
                    failure -> failure.check().level(), TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(count -> count.getValue() + " " + count.getKey())
            .collect(Collectors.joining(", "));
    terminal.heading(
        String.format(
            Locale.ROOT,
            "%n%s over %s %s: %d passed, %d failed%s, %d skipped, in %.1f s",
            Terminal.oneLine(report.server()),
            report.transport(),
            report.revisions(),
            report.count(Status.PASSED),
            failures.size(),
            failures.isEmpty() ? "" : " (" + levels + ")",
            report.count(Status.SKIPPED),
            report.duration().toMillis() / 1000.0));
  }
}
