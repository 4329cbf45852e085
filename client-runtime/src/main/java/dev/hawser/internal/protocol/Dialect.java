package dev.hawser.internal.protocol;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.Tool;
import dev.hawser.internal.rpc.Draft;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.wire.Params;
import org.jspecify.annotations.Nullable;

/** Everything in which the eras differ. Nothing above this package asks which one it is in. */
interface Dialect {
  ProtocolVersion version();

  /**
   * Dresses a request for this era.
   *
   * @param tool the definition of the tool that is being called, if it is known
   */
  Draft draft(
      String method, Params params, @Nullable Tool tool, Outbound.Lane lane, boolean progress);

  ChangeFeed newFeed(Session session, Announcements announcements);

  /** Returns the cheapest request that a live server answers. */
  String pingMethod();

  /** Returns why a tool must not be offered in this era and on this transport, or null. */
  @Nullable String objectionTo(JsonObject tool);
}
