package dev.hawser.lifecycle.internal.store;

/** Names one lifecycle record. */
public record RecordKey(String namespace, String server) {}
