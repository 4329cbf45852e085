package dev.hawser.internal.protocol;

import dev.hawser.api.Handlers;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.ServerConfig;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the client says of itself. */
public record ClientIdentity(String name, String version, Handlers handlers) {
  /** Returns what it says to one server, which may have handlers of its own. */
  public ClientIdentity toward(ServerConfig server) {
    return new ClientIdentity(name, version, server.handlers().orElse(handlers));
  }

  JsonObject info() {
    return JsonValues.object("name", name, "version", version);
  }

  JsonObject capabilities(ProtocolVersion revision) {
    JsonObject elicitation =
        JsonValues.object(
            "form", ifSet(handlers.formElicitation()), "url", ifSet(handlers.urlElicitation()));
    JsonObject sampling =
        JsonValues.object("tools", handlers.samplesWithTools() ? JsonObject.EMPTY : null);
    JsonObject roots = JsonValues.object("listChanged", revision.isStateless() ? null : true);
    return JsonValues.object(
        "elicitation", elicitation.isEmpty() ? null : elicitation,
        "sampling", handlers.sampling().isPresent() ? sampling : null,
        "roots", handlers.roots().isPresent() ? roots : null);
  }

  private static @Nullable JsonObject ifSet(Optional<?> handler) {
    return handler.isPresent() ? JsonObject.EMPTY : null;
  }
}
