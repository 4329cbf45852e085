package dev.hawser.api;

import java.util.Optional;

/** A connection's step into a phase. */
public interface PhaseChange {
  Phase from();

  Phase to();

  /** Returns the generation after the step. */
  long generation();

  /** Returns the failure that caused the step. */
  Optional<McpException> cause();
}
