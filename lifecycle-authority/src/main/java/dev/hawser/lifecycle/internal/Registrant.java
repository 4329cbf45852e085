package dev.hawser.lifecycle.internal;

import dev.hawser.api.Delivery;
import dev.hawser.api.McpException;

/** The sender's side of a request in the ledger. */
public interface Registrant {
  String method();

  /**
   * Keeps the request from being sent if it still can, and says how far it got. It runs under the
   * authority's lock, so it must call nothing else.
   */
  Delivery withdraw();

  /** Tells the sender that the authority has settled the request, because its generation ended. */
  void abandoned(McpException cause, Delivery delivery);
}
