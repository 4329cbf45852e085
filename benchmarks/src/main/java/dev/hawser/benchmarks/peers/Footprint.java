package dev.hawser.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.hawser.benchmarks.report.Effort;
import dev.hawser.benchmarks.report.Figure;
import dev.hawser.benchmarks.report.Row;
import dev.hawser.benchmarks.report.Target;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The threads and the live heap of a JVM that holds many idle connections, each of which has made a
 * call; and the size of the jars.
 */
public final class Footprint {
  private Footprint() {}

  public static List<Row> measure(Effort effort) {
    int connections = effort.scaled(200);
    int servers = effort.scaled(50);
    Map<Contender, Entrant.Weight> http = new EnumMap<>(Contender.class);
    Map<Contender, Entrant.Weight> stdio = new EnumMap<>(Contender.class);
    for (Contender contender : Contender.COMPARED) {
      try (Server server = new Server(1);
          Entrant entrant = new Entrant(contender)) {
        fill(entrant, connections, () -> entrant.connect(server.endpoint("json")));
        server.awaitStreams(connections);
        http.put(contender, entrant.weigh());
      }
      try (Entrant entrant = new Entrant(contender)) {
        fill(entrant, servers, entrant::connectOverStdio);
        stdio.put(contender, entrant.weigh());
      }
    }
    List<Row> rows = new ArrayList<>();
    rows.addAll(
        rows(
            connections + " HTTP connections with open streams",
            http,
            Target.atMost(20),
            Target.atMost(12)));
    rows.addAll(rows(servers + " stdio servers", stdio, Target.LEAST, Target.LEAST));
    rows.add(
        Contender.row(
            "Jars, with dependencies",
            "MB",
            Target.NONE,
            contender ->
                Figure.of(
                    contender.classPath().stream()
                            .filter(Files::isRegularFile)
                            .mapToLong(jar -> jar.toFile().length())
                            .sum()
                        / 1e6)));
    return rows;
  }

  private static void fill(Entrant entrant, int count, Runnable connect) {
    for (int made = 0; made < count; made++) {
      connect.run();
      entrant.call();
    }
  }

  private static List<Row> rows(
      String name, Map<Contender, Entrant.Weight> weights, Target threads, Target heap) {
    return List.of(
        Contender.row(
            name,
            "threads",
            threads,
            contender -> Figure.of((double) requireNonNull(weights.get(contender)).threads())),
        Contender.row(
            name,
            "MB heap",
            heap,
            contender -> Figure.of(requireNonNull(weights.get(contender)).megabytes())));
  }
}
