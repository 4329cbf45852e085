package dev.hawser.api;

import java.time.Duration;

/** Checks of configured values, which fail with {@link ErrorCode#INVALID_CONFIG}. */
final class Require {
  /** Deadlines are sums of nanoseconds, and a century keeps them far from overflow. */
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Require() {}

  static void that(boolean condition, String complaint) {
    if (!condition) {
      throw invalid(complaint);
    }
  }

  static McpException invalid(String complaint) {
    return McpException.builder(ErrorCode.INVALID_CONFIG, complaint).build();
  }

  static int positive(String setting, int value) {
    that(value > 0, setting + " must be positive, but is " + value);
    return value;
  }

  static Duration positive(String setting, Duration value) {
    that(!value.isNegative() && !value.isZero(), setting + " must be positive, but is " + value);
    return value.compareTo(LONGEST) > 0 ? LONGEST : value;
  }

  static boolean hasNoControls(String text) {
    return text.chars().noneMatch(Character::isISOControl);
  }
}
