package dev.hawser.lifecycle.internal.store;

import dev.hawser.api.LifecycleStore;
import dev.hawser.lifecycle.LifecycleStores;

class MemoryStoreTest extends StoreContract {
  @Override
  LifecycleStore newStore() {
    return LifecycleStores.inMemory();
  }
}
