package dev.hawser.lifecycle.internal.store;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.Phase;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import org.jspecify.annotations.Nullable;

/**
 * The part of a record that is always written whole.
 *
 * @param target a digest of what the subscriptions were made on; null if a resolver supplies it
 */
public record RecordState(
    Phase phase,
    long generation,
    @Nullable ErrorCode lastFailure,
    @Nullable ProtocolVersion protocolVersion,
    @Nullable TransportKind transport,
    @Nullable String target,
    @Nullable ProcessId child,
    Tally counters) {
  /** The state of a record that has just been made. */
  public static final RecordState NEW =
      new RecordState(Phase.IDLE, 0, null, null, null, null, null, Tally.ZERO);
}
