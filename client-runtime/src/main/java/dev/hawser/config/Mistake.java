package dev.hawser.config;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.internal.base.Faults;

/** The package's exceptions. No message quotes a value, since any may be a secret. */
final class Mistake {
  private Mistake() {}

  static McpException of(String what) {
    return McpException.builder(ErrorCode.INVALID_CONFIG, Faults.escape(what)).build();
  }

  static void unless(boolean condition, String complaint) {
    if (!condition) {
      throw of(complaint);
    }
  }
}
