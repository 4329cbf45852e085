package dev.hawser.lifecycle.internal;

import dev.hawser.api.Phase;

/** The moves between phases that are allowed. */
final class Transitions {
  private Transitions() {}

  static boolean allows(Phase from, Phase to) {
    return switch (from) {
      case DISABLED -> to == Phase.IDLE;
      case IDLE -> to == Phase.CONNECTING || to == Phase.RECONNECTING || to == Phase.DISABLED;
      case CONNECTING, RECONNECTING -> to == Phase.INITIALIZING || isExit(to);
      case INITIALIZING -> to == Phase.DISCOVERING || isExit(to);
      case DISCOVERING -> to == Phase.READY || isExit(to);
      case READY -> isExit(to);
      case DISCONNECTING -> to == Phase.IDLE || (isExit(to) && to != from);
      case FAILED -> to == Phase.CONNECTING || to == Phase.IDLE || (isExit(to) && to != from);
    };
  }

  /** Returns whether entering the phase begins a connection attempt, and so a generation. */
  static boolean beginsAttempt(Phase phase) {
    return phase == Phase.CONNECTING || phase == Phase.RECONNECTING;
  }

  /** Returns whether requests may be pending in the phase. */
  static boolean carriesRequests(Phase phase) {
    return phase == Phase.INITIALIZING || phase == Phase.DISCOVERING || phase == Phase.READY;
  }

  private static boolean isExit(Phase phase) {
    return phase == Phase.RECONNECTING
        || phase == Phase.DISCONNECTING
        || phase == Phase.FAILED
        || phase == Phase.DISABLED;
  }
}
