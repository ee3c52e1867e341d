package io.junction.contract;

import org.jspecify.annotations.Nullable;

/**
 * Which tables and views to list. A field that is null matches all.
 *
 * @param schema {@code schema} or {@code catalog.schema}
 * @param search a part of the name, or with a dot of the full name, in any letter case
 * @param transaction the id or name of the open transaction whose tables to list
 * @param columns whether each comes with its columns
 */
public record TableFilter(
    @Nullable String schema,
    @Nullable String search,
    @Nullable String transaction,
    boolean columns) {
  public static final TableFilter ALL = new TableFilter(null, null, null, false);

  public TableFilter inSchema(String name) {
    return new TableFilter(name, search, transaction, columns);
  }

  public TableFilter matching(String part) {
    return new TableFilter(schema, part, transaction, columns);
  }

  public TableFilter inTransaction(String idOrName) {
    return new TableFilter(schema, search, idOrName, columns);
  }

  public TableFilter withColumns() {
    return new TableFilter(schema, search, transaction, true);
  }
}
