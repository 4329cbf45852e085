package dev.hawser.internal.hub;

import dev.hawser.internal.base.Digest;
import dev.hawser.internal.wire.JsonReader;
import dev.hawser.internal.wire.JsonWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Loads, on another thread, what the first connection will need a moment later. That shortens a new
 * JVM's time to the first result.
 */
final class Preload implements Runnable {
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private Preload() {}

  static void startOnce(Executor threads) {
    if (STARTED.compareAndSet(false, true)) {
      threads.execute(new Preload());
    }
  }

  @Override
  public void run() {
    Digest.of(List.of("sample"));
    JsonReader.parse(JsonWriter.write(Map.of("sample", List.of("text", 1))));
  }
}
