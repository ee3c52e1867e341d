package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code GET /v1/tables}: the tables and views that the caller may see, by name.
 *
 * @param next the path of the next page, or null on the last
 */
public record TablePage(List<Entry> tables, @Nullable String next) {
  /**
   * One table or view.
   *
   * @param name {@code catalog.schema.table}
   * @param type {@code table} or {@code view}
   * @param columns only if they were asked for, and the caller may know them
   */
  public record Entry(
      String name,
      String type,
      String catalog,
      String schema,
      String table,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<QueryResult.Column> columns) {}
}
