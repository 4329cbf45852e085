package dev.hawser.api;

/**
 * A harmless departure from the specification. Each kind is reported at most five times in ten
 * seconds.
 */
public interface ProtocolDeviation {
  /**
   * Returns a stable name for the kind, such as {@code not-json-rpc} or {@code duplicate-reply}.
   */
  String kind();

  /** Returns what happened, safe to log. */
  String detail();

  /** Returns how many of this kind went unreported since the last that was. */
  long suppressed();
}
