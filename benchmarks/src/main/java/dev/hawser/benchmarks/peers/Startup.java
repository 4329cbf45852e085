package dev.hawser.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.hawser.benchmarks.report.Effort;
import dev.hawser.benchmarks.report.Figure;
import dev.hawser.benchmarks.report.Row;
import dev.hawser.benchmarks.report.Target;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The time from starting a client's JVM to its first result over stdio, which includes the server's
 * start.
 */
public final class Startup {
  private Startup() {}

  public static List<Row> measure(Effort effort) {
    Map<Contender, double[]> millis = new EnumMap<>(Contender.class);
    int rounds = 2 * effort.rounds() - 1;
    for (int round = 0; round < rounds; round++) {
      for (Contender contender : Contender.COMPARED) {
        long start = System.nanoTime();
        try (Entrant entrant = new Entrant(contender)) {
          entrant.connectOverStdio();
          entrant.call();
          millis.computeIfAbsent(contender, first -> new double[rounds])[round] =
              (System.nanoTime() - start) / 1e6;
        }
      }
    }
    return List.of(
        Contender.row(
            "JVM start to first stdio result",
            "ms",
            Target.ratioAtMost(0.7),
            contender -> Figure.of(requireNonNull(millis.get(contender)))));
  }
}
