package dev.hawser.conformance.report;

import java.util.ArrayList;
import java.util.List;

/** What one check found in all the eras that the server speaks. */
public interface CheckResult {
  /** Returns the check that was run. */
  Check check();

  /** Returns FAILED if it failed in any era, and otherwise PASSED if it passed in any. */
  Status status();

  /** Returns what was wrong, or why it was skipped; for a pass, the expectation. */
  String message();

  /** Returns what it found in each revision. */
  List<Finding> findings();

  /** Returns whether the baseline lists it. */
  boolean isKnown();

  /**
   * Returns whether it fails the run: a MUST, or in strict mode a SHOULD, that failed and is not
   * known.
   */
  boolean failsTheRun();

  /**
   * Returns a failure as lines of text: what was wrong, expected, sent and received, and how to
   * mend it.
   */
  default List<String> explanation() {
    List<String> lines = new ArrayList<>(List.of("Expected: " + check().expectation()));
    for (Finding finding : findings()) {
      if (finding.status() == Status.FAILED) {
        lines.add("Found in " + finding.revision() + ": " + finding.message());
        finding.sent().lines().forEach(line -> lines.add("  > " + line));
        finding.received().lines().forEach(line -> lines.add("  < " + line));
      }
    }
    lines.addAll(List.of("To mend: " + check().remedy(), "See " + check().section()));
    return lines;
  }
}
