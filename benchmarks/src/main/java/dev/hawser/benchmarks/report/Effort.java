package dev.hawser.benchmarks.report;

import java.time.Duration;

/**
 * How long each case is measured.
 *
 * @param warmUp the longest that a client warms up for one case
 * @param scale the share, in percent, of each case's servers, connections and tools
 */
public record Effort(Duration warmUp, int rounds, Duration round, int scale, boolean forks) {
  /** Shows that each case runs; its figures mean nothing. */
  public static final Effort ONCE = new Effort(Duration.ZERO, 1, Duration.ofMillis(1), 4, false);

  public static final Effort QUICK =
      new Effort(Duration.ofMillis(1500), 3, Duration.ofMillis(300), 100, false);
  public static final Effort FULL =
      new Effort(Duration.ofSeconds(40), 7, Duration.ofSeconds(1), 100, true);

  public int scaled(int count) {
    return Math.max(1, count * scale / 100);
  }
}
