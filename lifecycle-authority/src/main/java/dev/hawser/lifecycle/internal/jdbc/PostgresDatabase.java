package dev.hawser.lifecycle.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/**
 * PostgreSQL, through the host's data source. Every setting is local to a transaction, so a pooled
 * connection goes back as it came.
 */
public final class PostgresDatabase implements Database {
  private static final int NETWORK_TIMEOUT_MILLIS = 10_000;
  private static final String HAS_FORMAT =
      "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'hawser_format'";

  private final DataSource dataSource;

  public PostgresDatabase(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  @Override
  public String describe() {
    return "in PostgreSQL";
  }

  @Override
  public String begin(boolean writes) {
    // The last setting keeps an owner that freezes in mid-commit from locking its successor out.
    return writes
        ? "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '2s'; SET LOCAL idle_in_transaction_session_timeout = '5s'"
        : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = '2s'";
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection = dataSource.getConnection();
    try (Statement sql = connection.createStatement()) {
      connection.setAutoCommit(true);
      connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
      if (Schema.format(sql, HAS_FORMAT, this) < Schema.FORMAT) {
        sql.execute(begin(true));
        sql.execute("SELECT pg_advisory_xact_lock(hashtext('hawser_format'))");
        Schema.migrate(sql, Schema.format(sql, HAS_FORMAT, this));
        sql.execute("COMMIT");
      }

      return connection;
    } catch (SQLException | RuntimeException e) {
      Statements.discard(connection);
      throw e;
    }
  }
}
