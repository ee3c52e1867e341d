package io.junction.local;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.lang3.function.FailableFunction;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/**
 * The rows of the schema {@code junction} at one moment. The stack's PostgreSQL comes without
 * pg_dump, and its files would also hold rows that were erased.
 */
final class DatabaseDump implements AutoCloseable {
  /** A sequence with its last value. */
  record Sequence(String name, long value) {}

  /** A table of the index, and whether the default catalog has it if it should. */
  record Table(String name, String location, boolean inCatalog) {}

  static final String DIRECTORY = "database";
  private static final int MAX_LOCK_TRIES = 200;

  /** The default catalog's tables can be views. Most transactions begin with operations. */
  private static final String TABLES =
      """
      SELECT 'junction.' || quote_ident(table_name) FROM information_schema.tables
      WHERE table_schema = 'junction' AND table_name <> 'flyway_schema_history'
        AND (table_type = 'BASE TABLE' OR starts_with(table_name, 'iceberg_'))
      ORDER BY table_name <> 'operations', table_name
      """;

  private final Connection snapshot;
  private final List<String> tables;

  private DatabaseDump(Connection snapshot) throws SQLException {
    this.snapshot = snapshot;
    this.tables = tables(snapshot);
  }

  /**
   * Fixes the moment, and does some work while no row can change. The locks go with their
   * connection, so a backup that is killed holds up nothing.
   */
  static DatabaseDump take(String jdbcUrl, IORunnable whileFrozen)
      throws SQLException, IOException {
    Connection snapshot = DriverManager.getConnection(jdbcUrl);
    try (Connection locks = DriverManager.getConnection(jdbcUrl)) {
      freeze(locks);
      snapshot.setAutoCommit(false);
      snapshot.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      execute(snapshot, "SELECT 1");
      whileFrozen.run();
      return new DatabaseDump(snapshot);
    } catch (SQLException | IOException | RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  /** Replaces all rows with those in a directory of dumped tables. */
  static void load(String jdbcUrl, Path directory, List<Sequence> sequences)
      throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection(jdbcUrl);
        PreparedStatement setValue = connection.prepareStatement("SELECT setval(?::regclass, ?)")) {
      connection.setAutoCommit(false);
      List<String> tables = tables(connection);
      execute(connection, "SET LOCAL session_replication_role = replica");
      execute(connection, "TRUNCATE " + String.join(", ", tables));
      for (String table : tables) {
        try (InputStream rows = Files.newInputStream(directory.resolve(table))) {
          copier(connection).copyIn("COPY " + table + " FROM STDIN", rows);
        }
      }
      for (Sequence sequence : sequences) {
        setValue.setString(1, sequence.name());
        setValue.setLong(2, sequence.value());
        setValue.execute();
      }
      connection.commit();
      execute(connection, "ANALYZE");
      connection.commit();
    }
  }

  void writeTo(BackupFile.Entries entries) throws IOException {
    for (String table : tables) {
      entries.add(
          DIRECTORY + "/" + table,
          out -> {
            try {
              copier(snapshot).copyOut("COPY (SELECT * FROM " + table + ") TO STDOUT", out);
            } catch (SQLException e) {
              throw new IOException(e.getMessage(), e);
            }
          });
    }
  }

  String schemaVersion() throws SQLException {
    return list(
            snapshot,
            "SELECT max(version::int) FROM junction.flyway_schema_history WHERE success",
            row -> row.getString(1))
        .get(0);
  }

  List<Sequence> sequences() throws SQLException {
    return list(
        snapshot,
        "SELECT 'junction.' || quote_ident(sequencename), last_value FROM pg_sequences WHERE schemaname = 'junction' AND last_value IS NOT NULL",
        row -> new Sequence(row.getString(1), row.getLong(2)));
  }

  List<Table> indexedTables() throws SQLException {
    return list(
        snapshot,
        """
        SELECT name, location, state <> 'live' OR EXISTS (SELECT FROM junction.iceberg_tables
          WHERE table_namespace = array_to_string(upstream_namespace, '.') AND table_name = upstream_name)
        FROM junction.datasets WHERE kind = 'table'
        """,
        row -> new Table(row.getString(1), row.getString(2), row.getBoolean(3)));
  }

  @Override
  public void close() throws SQLException {
    snapshot.close();
  }

  /** It gives way long before PostgreSQL would end a worker's transaction as a deadlock. */
  private static void freeze(Connection connection) throws SQLException {
    List<String> tables = tables(connection);
    if (tables.isEmpty()) {
      throw new StackException(
          "The stack has never finished starting, and has nothing to back up.");
    }
    execute(connection, "SET statement_timeout = '200ms'");
    connection.setAutoCommit(false);
    for (int tries = 1; ; tries++) {
      try {
        execute(connection, "LOCK " + String.join(", ", tables) + " IN SHARE MODE");
        return;
      } catch (SQLException e) {
        if (!"57014".equals(e.getSQLState()) || tries == MAX_LOCK_TRIES) {
          throw e;
        }
        connection.rollback();
        Waits.sleep(Duration.ofMillis(50));
      }
    }
  }

  private static List<String> tables(Connection connection) throws SQLException {
    return list(connection, TABLES, row -> row.getString(1));
  }

  private static CopyManager copier(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static <T> List<T> list(
      Connection connection, String sql, FailableFunction<ResultSet, T, SQLException> read)
      throws SQLException {
    List<T> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        values.add(read.apply(rows));
      }
    }
    return values;
  }
}
