package dev.hawser.lifecycle.internal.store;

import dev.hawser.api.Counters;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleState;
import dev.hawser.api.Phase;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import java.util.Optional;
import java.util.OptionalLong;

/** Answers the API's questions from a {@link RecordState}. */
public interface StateView extends LifecycleState {
  RecordState state();

  @Override
  default Phase phase() {
    return state().phase();
  }

  @Override
  default long generation() {
    return state().generation();
  }

  @Override
  default Optional<ErrorCode> lastFailure() {
    return Optional.ofNullable(state().lastFailure());
  }

  @Override
  default Optional<ProtocolVersion> protocolVersion() {
    return Optional.ofNullable(state().protocolVersion());
  }

  @Override
  default Optional<TransportKind> transport() {
    return Optional.ofNullable(state().transport());
  }

  @Override
  default OptionalLong childPid() {
    ProcessId child = state().child();
    return child == null ? OptionalLong.empty() : OptionalLong.of(child.pid());
  }

  @Override
  default Counters counters() {
    return state().counters();
  }
}
