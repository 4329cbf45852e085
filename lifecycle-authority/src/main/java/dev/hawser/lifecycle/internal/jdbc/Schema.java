package dev.hawser.lifecycle.internal.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * The tables, and the number of their format. A release that changes them raises the number and
 * migrates.
 */
final class Schema {
  static final int FORMAT = 1;

  private static final List<String> CREATE =
      List.of(
          """
      CREATE TABLE hawser_records (
        namespace TEXT NOT NULL, server TEXT NOT NULL, lease TEXT NOT NULL, updated_at BIGINT NOT NULL,
        owner_host TEXT NOT NULL, owner_pid BIGINT NOT NULL, owner_started_at BIGINT NOT NULL,
        phase TEXT NOT NULL DEFAULT 'IDLE', generation BIGINT NOT NULL DEFAULT 0,
        last_failure TEXT, protocol_version TEXT, transport TEXT, target_digest TEXT,
        child_pid BIGINT, child_started_at BIGINT,
        registered BIGINT, settled BIGINT, pending BIGINT,
        duplicate_replies BIGINT, stale_replies BIGINT, unmatched_replies BIGINT,
        stale_callbacks BIGINT, merged_events BIGINT, dropped_events BIGINT,
        subscriptions TEXT NOT NULL DEFAULT '',
        PRIMARY KEY (namespace, server))""",
          """
      CREATE TABLE hawser_calls (
        namespace TEXT NOT NULL, server TEXT NOT NULL, id TEXT NOT NULL,
        method TEXT NOT NULL, tool TEXT, caller_key TEXT, started_at BIGINT NOT NULL,
        PRIMARY KEY (namespace, server, id))""",
          "CREATE TABLE hawser_format (version INTEGER NOT NULL)",
          "INSERT INTO hawser_format VALUES (" + FORMAT + ")");

  private Schema() {}

  /**
   * Makes the tables. The caller holds a transaction that keeps other processes from doing the
   * same.
   */
  static void create(Statement sql) throws SQLException {
    for (String statement : CREATE) {
      sql.execute(statement);
    }
  }

  /** Refuses tables that this release does not understand. */
  static void check(Statement sql, Database database) throws SQLException {
    long format = number(sql, "SELECT max(version) FROM hawser_format");
    if (format > FORMAT) {
      throw database.refusal(
          "has format " + format + ", and this release reads up to format " + FORMAT);
    }
    if (format < 1) {
      throw database.refusal("is corrupt: it has no format number");
    }
  }

  static long number(Statement sql, String query) throws SQLException {
    try (ResultSet row = sql.executeQuery(query)) {
      return row.next() ? row.getLong(1) : 0;
    }
  }
}
