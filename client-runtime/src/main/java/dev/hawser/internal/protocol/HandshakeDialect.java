package dev.hawser.internal.protocol;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.model.Tool;
import dev.hawser.internal.rpc.Draft;
import dev.hawser.internal.transport.Outbound;
import dev.hawser.internal.wire.Params;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The revisions up to 2025-11-25: the session holds the context, so requests carry none. */
record HandshakeDialect(ProtocolVersion version) implements Dialect {
  private static final byte[] NO_META = {'{', '}'};

  @Override
  public Draft draft(
      String method, Params params, @Nullable Tool tool, Outbound.Lane lane, boolean progress) {
    return new Draft(method, params, NO_META, Map.of(), lane, progress);
  }

  @Override
  public ChangeFeed newFeed(Session session, Announcements announcements) {
    return new SubscribeFeed(session);
  }

  @Override
  public String pingMethod() {
    return "ping";
  }

  @Override
  public @Nullable String objectionTo(JsonObject tool) {
    return null;
  }
}
