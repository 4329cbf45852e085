package dev.hawser.cli;

import dev.hawser.api.CallTracer;
import dev.hawser.api.ConnectionListener;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.Phase;
import dev.hawser.api.PhaseChange;
import dev.hawser.api.ProtocolDeviation;
import dev.hawser.api.ServerConfig;

/**
 * Tells a gateway's operator on stderr what its clients are spared: why a server or a call failed.
 */
record ServeLog(Terminal terminal) implements ConnectionListener, CallTracer {
  @Override
  public void onPhase(String server, PhaseChange change) {
    if (change.to() == Phase.READY
        || change.cause().filter(cause -> cause.code() != ErrorCode.CLOSED).isPresent()) {
      terminal.note(
          server
              + ": "
              + change.to()
              + ", generation "
              + change.generation()
              + change.cause().map(cause -> ". " + cause.getMessage()).orElse(""));
    }
  }

  @Override
  public void onDeviation(String server, ProtocolDeviation deviation) {
    terminal.note(server + ": warning: " + deviation.detail());
  }

  /** A server's own error reaches the client whole, and a cancellation is no failure. */
  @Override
  public Trace begin(ServerConfig server, String method, String subject) {
    return outcome ->
        outcome
            .failure()
            .filter(
                failure ->
                    failure.code() != ErrorCode.RPC_ERROR && failure.code() != ErrorCode.CANCELLED)
            .ifPresent(
                failure ->
                    terminal.note(
                        server.name() + ": " + method + " failed. " + failure.getMessage()));
  }
}
