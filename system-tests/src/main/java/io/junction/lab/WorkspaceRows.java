package io.junction.lab;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;

/** One workspace's index and ledger, read straight from PostgreSQL. */
record WorkspaceRows(Jdbi jdbi, String workspace) {

  String upstreamNamespace() {
    return select(
            "SELECT upstream_namespace FROM junction.workspaces WHERE name = ?",
            (row, context) -> row.getString(1))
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
                WHERE coalesce(closed_at > cast(? AS timestamptz), true)
            ) secrets JOIN own ON own.id = workspace_id
            WHERE hash = sha256(convert_to(?, 'UTF8'))
            """,
            (row, context) -> true,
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
        (row, context) ->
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
        ConstructorMapper.of(Entry.class));
  }

  /** The workspace's name is the first parameter. */
  private <T> List<T> select(String sql, RowMapper<T> mapper, String... more) {
    Object[] parameters = Stream.concat(Stream.of(workspace), Stream.of(more)).toArray();
    return jdbi.withHandle(db -> db.select(sql, parameters).map(mapper).list());
  }
}
