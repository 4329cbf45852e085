package dev.hawser.api;

import java.time.Duration;
import java.util.Optional;

/** How one JSON-RPC request ended. */
public interface Receipt {
  /** Returns its JSON-RPC id. */
  long requestId();

  /** Returns the generation that it was registered in. */
  long generation();

  /** Returns its JSON-RPC method. */
  String method();

  /** Returns what went wrong; empty if a result came. */
  Optional<ErrorCode> failure();

  /** Returns how far it got. */
  Delivery delivery();

  /** Returns the time from registration to settlement. */
  Duration elapsed();
}
