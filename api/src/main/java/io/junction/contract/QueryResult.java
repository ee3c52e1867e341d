package io.junction.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a query's rows.
 *
 * @param next the path of the next page, or null on the last
 * @param totalRows the rows on all pages together; null if they were not counted
 * @param truncated whether the query has more rows, which its request's {@code max_rows} cut off
 */
public record QueryResult(
    List<Column> columns,
    @JsonDeserialize(contentUsing = ResultValues.RowReader.class) List<List<JsonNode>> rows,
    @Nullable String next,
    @Nullable Long totalRows,
    boolean truncated) {
  /** A result's first page, with nothing cut off. */
  public QueryResult(List<Column> columns, List<List<JsonNode>> rows, @Nullable String next) {
    this(columns, rows, next, next == null ? Long.valueOf(rows.size()) : null, false);
  }

  /** A column, with its type in Spark's DDL spelling. */
  public record Column(String name, String type) {}
}
