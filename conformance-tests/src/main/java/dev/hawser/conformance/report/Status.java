package dev.hawser.conformance.report;

import java.util.Locale;

/** How a check ended. */
public enum Status {
  /** The server keeps the rule. */
  PASSED,
  /** The server broke it. */
  FAILED,
  /** It could not run, or had nothing to judge. */
  SKIPPED;

  /** Returns the name in lower case, as reports write it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
