package dev.hawser.benchmarks.micro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hawser.benchmarks.report.Effort;
import dev.hawser.benchmarks.report.Row;
import dev.hawser.lifecycle.internal.Postgres;
import org.junit.jupiter.api.Test;

class LedgerBenchmarkTest {
  @Test
  void runsOnEveryStore() throws Exception {
    try (Postgres postgres = new Postgres()) {
      assertThat(MicroRun.ledger(Effort.ONCE, postgres.newSchema()))
          .allMatch(row -> row.hawser().median() > 0)
          .extracting(Row::name)
          .containsExactlyInAnyOrder(
              "Register and settle, memory",
              "Register and settle, SQLite",
              "Register and settle, PostgreSQL");
    }
  }
}
