package dev.hawser.api;

/** Where lifecycle records are kept. It is opaque: get one from {@code LifecycleStores}. */
public interface LifecycleStore {}
