package io.junction.commit.upstream;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedInterruptedException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** The rows in which the default catalog names each table's metadata file. */
final class MetadataPointers {
  /** Points a table at another file, provided that it still points at the first. */
  record Swap(TableIdentifier table, String from, String to) {}

  /**
   * One statement, so that a worker that stalls holds no lock. The rows are locked in one order, so
   * that two commits cannot wait for each other.
   */
  private static final String SWAP =
      """
      WITH held AS MATERIALIZED (
        SELECT t.catalog_name, s.*
        FROM unnest(?::text[], ?::text[], ?::text[], ?::text[]) s(namespace, name, old_file, new_file)
        JOIN iceberg_tables t
          ON (t.table_namespace, t.table_name, t.metadata_location) = (s.namespace, s.name, s.old_file)
        WHERE t.catalog_name = ?
        ORDER BY s.namespace, s.name
        FOR UPDATE OF t)
      UPDATE iceberg_tables t
      SET metadata_location = new_file,
        previous_metadata_location = coalesce(nullif(old_file, new_file), previous_metadata_location)
      FROM held
      WHERE (t.catalog_name, t.table_namespace, t.table_name) = (held.catalog_name, namespace, name)
        AND (SELECT count(*) FROM held) = ?
      """;

  private static final String POINTS_AT =
      "SELECT 1 FROM iceberg_tables WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND metadata_location = ?";

  private final String catalog;
  private final JdbcClientPool connections;

  MetadataPointers(String catalog, JdbcClientPool connections) {
    this.catalog = catalog;
    this.connections = connections;
  }

  /**
   * Makes all the swaps at once.
   *
   * @return false if it surely made none, because a table has moved
   */
  boolean swap(List<Swap> swaps) {
    AtomicInteger sent = new AtomicInteger();
    try {
      boolean swapped =
          connections.run(
              connection -> {
                sent.incrementAndGet();
                return send(connection, swaps);
              });
      if (!swapped && sent.get() > 1) {
        // The pool repeats a call whose connection broke, and the first may be what moved the
        // table.
        throw new SQLException("The connection broke during the commit");
      }
      return swapped;
    } catch (SQLException e) {
      throw new CommitStateUnknownException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommitStateUnknownException(e);
    }
  }

  /** Whether a table points at this file now. */
  boolean pointsAt(TableIdentifier table, String file) {
    try {
      return connections.run(
          connection -> {
            try (PreparedStatement select = connection.prepareStatement(POINTS_AT)) {
              select.setString(1, catalog);
              select.setString(2, table.namespace().toString());
              select.setString(3, table.name());
              select.setString(4, file);
              try (ResultSet rows = select.executeQuery()) {
                return rows.next();
              }
            }
          });
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to look up %s", table);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedInterruptedException(e, "Interrupted while looking up %s", table);
    }
  }

  private boolean send(Connection connection, List<Swap> swaps) throws SQLException {
    try (PreparedStatement update = connection.prepareStatement(SWAP)) {
      update.setObject(1, column(swaps, swap -> swap.table().namespace().toString()));
      update.setObject(2, column(swaps, swap -> swap.table().name()));
      update.setObject(3, column(swaps, Swap::from));
      update.setObject(4, column(swaps, Swap::to));
      update.setString(5, catalog);
      update.setInt(6, swaps.size());
      return update.executeUpdate() > 0;
    }
  }

  private static String[] column(List<Swap> swaps, Function<Swap, String> value) {
    return swaps.stream().map(value).toArray(String[]::new);
  }
}
