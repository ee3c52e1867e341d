package io.junction.ledger.recovery;

import io.junction.ledger.db.Columns;
import io.junction.ledger.db.PostgresAddress;
import java.util.function.UnaryOperator;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Changes the paths of files wherever the database holds them. No worker may be running. */
public final class StoredPaths {
  /** A column of text. */
  public record Column(String tableName, String name, String type) {}

  /** A value, with the address of its row. */
  public record Value(String address, String text) {}

  /** All of them, so that a new one cannot be forgotten, except those with users' own text. */
  private static final String COLUMNS =
      """
      SELECT quote_ident(table_name) AS table_name, quote_ident(column_name) AS name, udt_name AS type
      FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
      WHERE table_schema = 'junction' AND table_type = 'BASE TABLE' AND udt_name IN ('text', 'varchar', 'jsonb')
        AND table_name NOT IN ('operations', 'queries', 'query_pages', 'uploads', 'access_events', 'schemas')
      """;

  private StoredPaths() {}

  public static void change(PostgresAddress address, UnaryOperator<String> change) {
    Jdbi.create(address::connect)
        .useTransaction(
            h -> {
              // No trigger may take this for a write.
              h.execute("SET LOCAL session_replication_role = replica");
              h.select(COLUMNS)
                  .map(Columns.to(Column.class))
                  .list()
                  .forEach(column -> change(h, column, change));
            });
  }

  private static void change(Handle h, Column column, UnaryOperator<String> change) {
    String select =
        "SELECT ctid::text AS address, %1$s::text AS text FROM %2$s WHERE strpos(%1$s::text, '/') > 0"
            .formatted(column.name(), column.tableName());
    String update =
        "UPDATE %s SET %s = CAST(? AS %s) WHERE ctid = CAST(? AS tid)"
            .formatted(column.tableName(), column.name(), column.type());
    h.select(select)
        .setFetchSize(1_000)
        .map(Columns.to(Value.class))
        .forEach(
            value -> {
              String changed = change.apply(value.text());
              if (!changed.equals(value.text())) {
                h.execute(update, changed, value.address());
              }
            });
  }
}
