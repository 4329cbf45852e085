package dev.hawser.api;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** What is known of a connection both while it runs and in its store. Immutable. */
public interface LifecycleState {
  /** Returns the server's configured name. */
  String server();

  /** Returns where the connection stands. */
  Phase phase();

  /** Returns the number of the latest connection attempt; 0 before the first. */
  long generation();

  /** Returns the code of the failure that last ended a generation. */
  Optional<ErrorCode> lastFailure();

  /** Returns the revision that was last agreed. */
  Optional<ProtocolVersion> protocolVersion();

  /** Returns the transport that was last agreed. */
  Optional<TransportKind> transport();

  /** Returns the process id of the latest stdio child. */
  OptionalLong childPid();

  /** Returns the URIs that are restored on every reconnect. */
  Set<String> subscriptions();

  /** Returns the counts of the client that owns the record, since it added the server. */
  Counters counters();
}
