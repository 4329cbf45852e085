package dev.hawser.lifecycle.internal.store;

import org.jspecify.annotations.Nullable;

/** Names one lifecycle record. */
public record RecordKey(String namespace, String server) {
  // Written out, because linking a record's own costs a new JVM some 25 ms.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RecordKey key
        && namespace.equals(key.namespace)
        && server.equals(key.server);
  }

  @Override
  public int hashCode() {
    return 31 * namespace.hashCode() + server.hashCode();
  }
}
