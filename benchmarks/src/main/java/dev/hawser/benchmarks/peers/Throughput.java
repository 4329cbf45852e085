package dev.hawser.benchmarks.peers;

import static dev.hawser.benchmarks.peers.Contender.HAWSER;
import static dev.hawser.benchmarks.peers.Contender.HAWSER_WITH_SQLITE;
import static dev.hawser.benchmarks.peers.Contender.LANGCHAIN4J;
import static dev.hawser.benchmarks.peers.Contender.SDK;
import static dev.hawser.benchmarks.report.Target.ratioAtLeast;

import dev.hawser.benchmarks.report.Effort;
import dev.hawser.benchmarks.report.Row;
import dev.hawser.benchmarks.report.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tool calls a second. */
public final class Throughput {
  private static final int SMALL = 100;
  private static final int MIB = 1 << 20;
  private static final int MANY = 64;

  private Throughput() {}

  public static List<Row> stdio(Effort effort) {
    try (Entrant hawser = new Entrant(HAWSER);
        Entrant stored = new Entrant(HAWSER_WITH_SQLITE);
        Entrant sdk = new Entrant(SDK);
        Entrant langChain = new Entrant(LANGCHAIN4J)) {
      List<Entrant> three = List.of(hawser, sdk, langChain);
      List<Entrant> four = List.of(hawser, stored, sdk, langChain);
      four.forEach(Entrant::connectOverStdio);
      Heat many = new Heat(four, SMALL, MANY, effort);
      Heat one = new Heat(three, SMALL, 1, effort);
      return List.of(
          one.rate("stdio, 100 B, one at a time", HAWSER, ratioAtLeast(1)),
          many.rate("stdio, 64 in flight", HAWSER, ratioAtLeast(3)),
          many.rate("stdio, 64 in flight, SQLite store", HAWSER_WITH_SQLITE, ratioAtLeast(0.3)),
          new Heat(three, MIB, 1, effort).rate("stdio, 1 MiB", HAWSER, ratioAtLeast(1.5)),
          new Heat(three, 8 * MIB, 1, effort).rate("stdio, 8 MiB", HAWSER, ratioAtLeast(1.5)),
          Contender.row(
              "stdio, allocation for a small call",
              "B",
              Target.atMost(3500),
              contender -> one.figure(contender, Round::bytesPerCall)));
    }
  }

  public static List<Row> http(Effort effort) {
    try (Server server = new Server(1);
        Entrant hawser = new Entrant(HAWSER);
        Entrant sdk = new Entrant(SDK);
        Entrant langChain = new Entrant(LANGCHAIN4J)) {
      List<Entrant> three = List.of(hawser, sdk, langChain);
      List<Row> rows = new ArrayList<>();
      for (String replies : List.of("json", "sse")) {
        three.forEach(entrant -> entrant.connect(server.endpoint(replies)));
        String name = "HTTP, " + replies.toUpperCase(Locale.ROOT) + " replies, ";
        Heat many = new Heat(three, SMALL, MANY, effort);
        rows.add(
            new Heat(three, SMALL, 1, effort)
                .rate(name + "one at a time", HAWSER, ratioAtLeast(1.4)));
        rows.add(many.rate(name + "64 in flight", HAWSER, ratioAtLeast(3)));
      }
      rows.add(
          new Heat(three, MIB, 1, effort)
              .rate("HTTP, SSE replies, 1 MiB", HAWSER, ratioAtLeast(3)));
      // LangChain4j's time grows with the square of an event's size, so it is far behind here.
      rows.add(
          new Heat(List.of(hawser, sdk), 8 * MIB, 1, effort)
              .rate("HTTP, SSE replies, 8 MiB", HAWSER, ratioAtLeast(3)));
      return rows;
    }
  }
}
