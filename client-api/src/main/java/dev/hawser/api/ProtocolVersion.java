package dev.hawser.api;

import java.util.Arrays;
import java.util.Optional;

/** The revisions of MCP that this client speaks, oldest first. */
public enum ProtocolVersion {
  /** The first revision, whose HTTP transport is the legacy one with SSE. */
  V2024_11_05("2024-11-05"),
  /** Brought Streamable HTTP and OAuth. */
  V2025_03_26("2025-03-26"),
  /** Brought structured results and elicitation. */
  V2025_06_18("2025-06-18"),
  /** Brought tasks and URL elicitation. The last with a handshake. */
  V2025_11_25("2025-11-25"),
  /** The first that is stateless. */
  V2026_07_28("2026-07-28");

  private final String id;

  ProtocolVersion(String id) {
    this.id = id;
  }

  /** Finds a revision by its date, such as {@code 2025-11-25}. */
  public static Optional<ProtocolVersion> of(String id) {
    return Arrays.stream(values()).filter(version -> version.id.equals(id)).findFirst();
  }

  /** Returns whether this revision has no handshake and no sessions. */
  public boolean isStateless() {
    return compareTo(V2026_07_28) >= 0;
  }

  /** Returns the date by which the wire names this revision. */
  public String id() {
    return id;
  }

  @Override
  public String toString() {
    return id;
  }
}
