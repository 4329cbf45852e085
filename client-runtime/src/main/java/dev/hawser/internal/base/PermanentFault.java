package dev.hawser.internal.base;

import dev.hawser.api.McpException;

/**
 * As the cause of an {@link McpException}, says that retrying cannot mend it although its code is
 * usually transient.
 */
public final class PermanentFault extends Exception {
  private static final long serialVersionUID = 1;

  public PermanentFault(String message) {
    super(message, null, false, false);
  }
}
