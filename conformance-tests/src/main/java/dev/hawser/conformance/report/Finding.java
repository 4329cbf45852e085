package dev.hawser.conformance.report;

import dev.hawser.api.ProtocolVersion;

/**
 * What one check found in one revision. Its texts may be the server's, with known secrets masked.
 */
public interface Finding {
  /** Returns the revision that was spoken. */
  ProtocolVersion revision();

  /** Returns how the check ended in it. */
  Status status();

  /** Returns what was wrong, or why the check was skipped; empty for a pass. */
  String message();

  /** Returns what was sent, for a failure. */
  String sent();

  /** Returns what came back, for a failure. */
  String received();
}
