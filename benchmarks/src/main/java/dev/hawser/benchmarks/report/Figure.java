package dev.hawser.benchmarks.report;

import java.util.Arrays;

/**
 * What the rounds of one contender measured.
 *
 * @param allocated the bytes allocated for one call or message; NaN if that was not measured
 * @param failures the calls that failed or had a wrong answer, those of the warm-up included
 */
public record Figure(double median, double low, double high, double allocated, long failures) {
  /** Sums up rounds that have no calls to count. */
  public static Figure of(double... rounds) {
    return of(rounds, Double.NaN, 0);
  }

  /** Sums up rounds. */
  public static Figure of(double[] rounds, double allocated, long failures) {
    double[] sorted = Arrays.stream(rounds).sorted().toArray();
    int last = sorted.length - 1;
    return new Figure(
        (sorted[last / 2] + sorted[(last + 1) / 2]) / 2,
        sorted[0],
        sorted[last],
        allocated,
        failures);
  }

  /** Returns half of the rounds' range, as a share of their median. */
  double spread() {
    return median == 0 ? 0 : (high - low) / 2 / Math.abs(median);
  }
}
