package dev.hawser.internal.connection;

import dev.hawser.api.McpException;

/** Something that needs a READY connection, and has a deadline. */
abstract class Operation<T> extends Pending<T> {
  /**
   * Returns when it is overdue, on the scheduler's clock. That may move later, but never earlier.
   */
  abstract long deadline();

  /** Returns the failure for being overdue. */
  abstract McpException overdue();

  /** Returns whether it goes on waiting while the circuit breaker is open. */
  boolean outlastsOutages() {
    return false;
  }

  /** Proceeds on a generation that is READY. It runs on any thread, and must not block. */
  abstract void dispatch(Attempt ready);
}
