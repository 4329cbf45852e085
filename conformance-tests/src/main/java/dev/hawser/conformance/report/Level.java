package dev.hawser.conformance.report;

/** How much a check's rule weighs. */
public enum Level {
  /** The specification requires it. */
  MUST,
  /**
   * The specification recommends it, or describes it without a keyword, as it does most error
   * codes.
   */
  SHOULD,
  /** The specification is silent, and clients fare better with it. */
  ADVICE
}
