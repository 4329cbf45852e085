package dev.hawser.internal.protocol;

import dev.hawser.api.TransportKind;
import dev.hawser.internal.base.RecentMap;
import dev.hawser.lifecycle.internal.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What earlier negotiations learned about each target, so that a reconnect need not probe. Safe for
 * any thread.
 */
public final class Verdicts {
  private static final Duration LIFETIME = Duration.ofMinutes(30);

  record Verdict(TransportKind transport, boolean stateless, long expiresAt) {}

  private final RecentMap<Verdict> byTarget = new RecentMap<>(4096);
  private final Scheduler clock;

  public Verdicts(Scheduler clock) {
    this.clock = clock;
  }

  @Nullable Verdict recall(String target) {
    Verdict verdict = byTarget.get(target);
    return verdict != null && clock.nanoTime() < verdict.expiresAt() ? verdict : null;
  }

  void remember(String target, TransportKind transport, boolean stateless) {
    byTarget.put(target, new Verdict(transport, stateless, clock.nanoTime() + LIFETIME.toNanos()));
  }

  void forget(String target) {
    byTarget.remove(target);
  }
}
