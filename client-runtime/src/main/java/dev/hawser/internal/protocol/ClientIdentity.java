package dev.hawser.internal.protocol;

import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;

/** What the client says of itself. */
public record ClientIdentity(String name, String version) {
  JsonObject info() {
    return JsonValues.object("name", name, "version", version);
  }

  JsonObject capabilities() {
    return JsonObject.EMPTY;
  }
}
