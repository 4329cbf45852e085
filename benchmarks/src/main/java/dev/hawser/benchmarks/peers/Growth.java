package dev.hawser.benchmarks.peers;

import dev.hawser.benchmarks.report.Effort;
import dev.hawser.benchmarks.report.Figure;
import dev.hawser.benchmarks.report.Row;
import dev.hawser.benchmarks.report.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Hawser against itself at a tenth of the size. Each figure is a cost for one unit, so a ratio near
 * 1 is linear.
 */
public final class Growth {
  private static final int MIB = 1 << 20;
  private static final Target LINEAR = Target.ratioAtMost(1.5);

  private Growth() {}

  public static List<Row> measure(Effort effort) {
    List<Row> rows = new ArrayList<>();
    try (Server server = new Server(1);
        Entrant hawser = new Entrant(Contender.HAWSER)) {
      hawser.connectOverStdio();
      rows.add(messages("stdio", hawser, effort));
      hawser.connect(server.endpoint("sse"));
      rows.add(messages("SSE", hawser, effort));
    }
    rows.addAll(connections(effort.scaled(200)));
    rows.add(tools(effort.scaled(1000), effort));
    return rows;
  }

  private static Row messages(String transport, Entrant hawser, Effort effort) {
    IntFunction<Figure> cost =
        mebibytes ->
            new Heat(List.of(hawser), mebibytes * MIB, 1, effort)
                .figure(Contender.HAWSER, round -> 1e6 / round.callsPerSecond() / mebibytes);
    Figure small = cost.apply(1);
    return row("10 MiB results, " + transport, "us a MiB", cost.apply(10), "1 MiB", small);
  }

  /**
   * Compares the first tenth of the connections with all. A tenth that came before warms the JVM
   * up.
   */
  private static List<Row> connections(int tenth) {
    try (Server server = new Server(1);
        Entrant hawser = new Entrant(Contender.HAWSER)) {
      connect(hawser, server, tenth);
      Entrant.Weight before = hawser.weigh();
      long firstNanos = connect(hawser, server, tenth);
      Entrant.Weight first = hawser.weigh();
      long allNanos = firstNanos + connect(hawser, server, 9 * tenth);
      server.awaitStreams(11 * tenth);
      Entrant.Weight all = hawser.weigh();
      String name = 10 * tenth + " HTTP connections";
      String fewer = tenth + " connections";
      return List.of(
          row(
              name + ", connecting",
              "us each",
              Figure.of(allNanos / 1e4 / tenth),
              fewer,
              Figure.of(firstNanos / 1e3 / tenth)),
          row(
              name + ", heap",
              "KB each",
              Figure.of((all.megabytes() - before.megabytes()) * 100 / tenth),
              fewer,
              Figure.of((first.megabytes() - before.megabytes()) * 1000 / tenth)),
          row(
              name,
              "threads",
              Figure.of((double) all.threads()),
              fewer,
              Figure.of((double) first.threads())));
    }
  }

  private static long connect(Entrant hawser, Server server, int count) {
    return IntStream.range(0, count)
        .mapToLong(each -> hawser.connect(server.endpoint("json")))
        .sum();
  }

  private static Row tools(int tenth, Effort effort) {
    try (Server few = new Server(tenth);
        Server many = new Server(10 * tenth);
        Entrant hawser = new Entrant(Contender.HAWSER)) {
      int rounds = 5 * effort.rounds();
      double[] fewMicros = new double[rounds];
      double[] manyMicros = new double[rounds];
      // The first pass warms up, and the second overwrites it.
      for (int round = 0; round < 2 * rounds; round++) {
        fewMicros[round % rounds] = hawser.connect(few.endpoint("json")) / 1e3 / tenth;
        hawser.dropConnection();
        manyMicros[round % rounds] = hawser.connect(many.endpoint("json")) / 1e4 / tenth;
        hawser.dropConnection();
      }
      return row(
          10 * tenth + " tools, connecting",
          "us a tool",
          Figure.of(manyMicros),
          tenth + " tools",
          Figure.of(fewMicros));
    }
  }

  private static Row row(String name, String unit, Figure large, String smallName, Figure small) {
    return new Row(name, unit, large, Map.of(smallName, small), LINEAR);
  }
}
