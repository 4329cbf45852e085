package dev.hawser.api;

import java.time.Duration;
import java.util.Optional;

/** How one JSON-RPC request ended. */
public interface Receipt {
  long requestId();

  long generation();

  String method();

  /** Returns what went wrong; empty if a result came. */
  Optional<ErrorCode> failure();

  Delivery delivery();

  /** Returns the time from registration to settlement. */
  Duration elapsed();
}
