package dev.hawser.lifecycle.internal.jdbc;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import java.sql.Connection;
import java.sql.SQLException;

/** What differs between the databases. */
public interface Database {
  /** Names the database in a message, with no credentials. */
  String describe();

  /**
   * Opens a connection in auto-commit mode, on which the schema is checked and present.
   *
   * @throws McpException if the store must be refused
   */
  Connection connect() throws SQLException;

  /** Returns the SQL that begins a transaction. One that only reads sees a single snapshot. */
  String begin(boolean writes);

  /**
   * Returns whether it may be unreachable now and fine later, so that a client can start without
   * it.
   */
  boolean isRemote();

  /** Describes why this store is not used. */
  default McpException refusal(String why) {
    return McpException.builder(
            ErrorCode.STORE,
            "The lifecycle store " + describe() + " " + why + ". It was left untouched")
        .build();
  }
}
