package dev.hawser.api;

import java.util.List;
import java.util.Optional;

/** A connection's lifecycle at one instant. */
public interface LifecycleSnapshot extends LifecycleState {
  /** Returns the failure that last ended a generation. */
  Optional<McpException> lastError();

  /**
   * Returns the SHA-256 digest of the certificates and server name that were last used, if TLS was
   * configured.
   */
  Optional<String> tlsIdentity();

  /** Returns the tool calls and raw requests that were let through and have not settled. */
  List<OpenCall> pendingCalls();

  /**
   * Returns the calls that an earlier owner of the record left open, and those whose task nobody
   * follows any more. Their outcome is unknown and they are never replayed. They stay here until
   * they are {@linkplain McpConnection#acknowledge acknowledged}. A call that is absent may still
   * have run, and been answered just before its owner died.
   */
  List<OpenCall> recoveredCalls();

  /** Returns how the last 512 requests ended, oldest first. */
  List<Receipt> receipts();
}
