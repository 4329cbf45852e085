package dev.hawser.api;

/** Whether the server may have acted on a call that failed. */
public enum Delivery {
  /** The server certainly did not act, so the call is safe to repeat. */
  NOT_SENT,
  /** The server may have acted. */
  UNKNOWN,
  /** The server replied. */
  ANSWERED
}
