package dev.hawser.lifecycle;

import dev.hawser.api.LifecycleStore;
import dev.hawser.lifecycle.internal.store.MemoryStore;

/** Makes the stores that {@code Hawser.Builder.lifecycleStore} takes. */
public final class LifecycleStores {
  private LifecycleStores() {}

  /**
   * Returns a store on the heap. Clients of one JVM that are given the same instance inherit from
   * and fence each other as they would through a database.
   */
  public static LifecycleStore memory() {
    return MemoryStore.shared();
  }
}
