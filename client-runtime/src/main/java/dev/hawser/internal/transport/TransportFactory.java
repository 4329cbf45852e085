package dev.hawser.internal.transport;

import dev.hawser.api.ServerConfig;
import dev.hawser.api.TransportKind;
import dev.hawser.internal.base.ServerScope;

/** Makes transports, which are not open yet. */
@FunctionalInterface
public interface TransportFactory {
  /**
   * Makes one transport.
   *
   * @param target where the server is for this attempt
   */
  Transport create(TransportKind kind, ServerConfig target, ServerScope scope);
}
