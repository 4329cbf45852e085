package dev.hawser.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.hawser.api.LifecycleStore;
import dev.hawser.lifecycle.internal.jdbc.JdbcStore;
import dev.hawser.lifecycle.internal.jdbc.PostgresDatabase;
import dev.hawser.lifecycle.internal.jdbc.SqliteDatabase;
import dev.hawser.lifecycle.internal.store.MemoryStore;
import java.nio.file.Path;
import javax.sql.DataSource;

/** Makes the stores that {@code Hawser.Builder.lifecycleStore} takes. */
public final class LifecycleStores {
  private LifecycleStores() {}

  /**
   * Returns a store on the heap. Clients of one JVM that are given the same instance inherit from
   * and fence each other as they would through a database.
   */
  public static LifecycleStore inMemory() {
    return MemoryStore.shared();
  }

  /**
   * Returns a store in a SQLite file, which the processes of one machine may share. The file is
   * made when a client is built, and is private to the user. It needs {@code
   * org.xerial:sqlite-jdbc}.
   */
  public static LifecycleStore sqlite(Path file) {
    return JdbcStore.source(new SqliteDatabase(file));
  }

  /**
   * Returns a store in PostgreSQL, which a fleet may share. Its tables are made in the connection's
   * current schema, and each client holds one connection. The data source is never closed.
   */
  public static LifecycleStore postgres(DataSource dataSource) {
    return JdbcStore.source(new PostgresDatabase(requireNonNull(dataSource, "dataSource")));
  }
}
