package io.junction.lab;

import io.junction.contract.Outcome;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** One workspace's index and ledger, read straight from PostgreSQL. */
final class WorkspaceRows {
  private interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Lab lab;
  private final String workspace;

  WorkspaceRows(Lab lab, String workspace) {
    this.lab = lab;
    this.workspace = workspace;
  }

  String upstreamNamespace() {
    return select(
            "SELECT upstream_namespace FROM junction.workspaces WHERE name = ?",
            row -> row.getString(1))
        .stream()
        .findFirst()
        .orElseThrow(() -> new AssertionError("The index has no workspace " + workspace));
  }

  /**
   * Whether the header holds a secret of this workspace, and none of a write that closed earlier.
   */
  boolean owns(String authorization, Instant since) {
    return !select(
            """
            WITH own AS (SELECT id FROM junction.workspaces WHERE name = ?)
            SELECT 1 FROM (
              SELECT workspace_id, hash FROM junction.tokens
              UNION ALL SELECT workspace_id, credential_hash FROM junction.queries
              UNION ALL SELECT workspace_id, credential_hash
                FROM junction.attempts JOIN junction.operations o ON o.id = operation_id
                WHERE coalesce(closed_at > ?::timestamptz, true)
            ) secrets JOIN own ON own.id = workspace_id
            WHERE hash = sha256(convert_to(?, 'UTF8'))
            """,
            row -> true,
            since.toString(),
            authorization.replaceFirst("^Bearer ", ""))
        .isEmpty();
  }

  List<DatasetRow> datasets() {
    return select(
        """
        SELECT d.*, c.name AS catalog_name, s.name AS schema_name
        FROM junction.datasets d
        JOIN junction.workspaces w ON w.id = d.workspace_id
        JOIN junction.schemas s ON s.id = d.schema_id
        JOIN junction.catalogs c ON c.id = s.catalog_id
        WHERE w.name = ? AND d.upstream_name IS NOT NULL
        ORDER BY d.created_at
        """,
        row ->
            new DatasetRow(
                row.getObject("id", UUID.class),
                row.getString("catalog_name"),
                row.getString("schema_name"),
                row.getString("name"),
                row.getString("state"),
                TableIdentifier.of(
                    Namespace.of((String[]) row.getArray("upstream_namespace").getArray()),
                    row.getString("upstream_name")),
                row.getBoolean("adopted"),
                row.getTimestamp("created_at").toInstant()));
  }

  List<Entry> entries() {
    return select(
        """
        SELECT o.id, dataset_id, principal, key, verb, outcome, snapshot_id, attributable,
          workflow_id, o.created_at, closed_at
        FROM junction.operations o JOIN junction.workspaces w ON w.id = o.workspace_id
        WHERE w.name = ?
        ORDER BY o.created_at
        """,
        row ->
            new Entry(
                row.getObject("id", UUID.class),
                row.getObject("dataset_id", UUID.class),
                row.getString("principal"),
                row.getString("key"),
                row.getString("verb"),
                Outcome.valueOf(row.getString("outcome").toUpperCase(Locale.ROOT)),
                row.getObject("snapshot_id", Long.class),
                row.getBoolean("attributable"),
                row.getString("workflow_id"),
                row.getTimestamp("created_at").toInstant(),
                Optional.ofNullable(row.getTimestamp("closed_at"))
                    .map(Timestamp::toInstant)
                    .orElse(null)));
  }

  private <T> List<T> select(String sql, Reader<T> reader, String... more) {
    try {
      return lab.reading()
          .run(
              connection -> {
                try (PreparedStatement query = connection.prepareStatement(sql)) {
                  query.setString(1, workspace);
                  for (int i = 0; i < more.length; i++) {
                    query.setString(i + 2, more[i]);
                  }
                  return all(query, reader);
                }
              });
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the rows of workspace " + workspace, e);
    }
  }

  private static <T> List<T> all(PreparedStatement query, Reader<T> reader) throws SQLException {
    try (ResultSet row = query.executeQuery()) {
      List<T> found = new ArrayList<>();
      while (row.next()) {
        found.add(reader.read(row));
      }
      return found;
    }
  }
}
