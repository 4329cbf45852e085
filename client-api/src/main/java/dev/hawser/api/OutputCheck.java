package dev.hawser.api;

/**
 * What becomes of a tool result whose structured content is not shown to match the tool's output
 * schema.
 */
public enum OutputCheck {
  /** Nothing is checked. */
  OFF,
  /** The result is delivered, and a {@link ProtocolDeviation} is reported. */
  REPORT,
  /** The call fails with {@code PROTOCOL_VIOLATION}. */
  STRICT
}
