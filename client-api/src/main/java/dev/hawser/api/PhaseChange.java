package dev.hawser.api;

import java.util.Optional;

/** A connection's step into a phase. */
public interface PhaseChange {
  /** Returns the phase that was left. */
  Phase from();

  /** Returns the phase that was entered. */
  Phase to();

  /** Returns the generation after the step. */
  long generation();

  /** Returns the failure that caused the step. */
  Optional<McpException> cause();
}
