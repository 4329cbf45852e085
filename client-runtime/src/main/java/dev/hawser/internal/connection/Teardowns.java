package dev.hawser.internal.connection;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The teardowns of a connection that are still under way. Safe for any thread. */
final class Teardowns {
  private final List<CompletableFuture<Void>> unfinished = new CopyOnWriteArrayList<>();

  void add(CompletableFuture<Void> teardown) {
    unfinished.add(teardown);
    teardown.whenComplete((done, failure) -> unfinished.removeIf(CompletableFuture::isDone));
  }

  /** Completes when those added so far have finished. */
  CompletableFuture<Void> finished() {
    return CompletableFuture.allOf(unfinished.toArray(CompletableFuture<?>[]::new));
  }
}
