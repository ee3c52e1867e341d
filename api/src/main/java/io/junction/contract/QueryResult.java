package io.junction.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a query's rows.
 *
 * @param next the path of the next page, or null on the last
 */
public record QueryResult(
    List<Column> columns,
    @JsonDeserialize(contentUsing = ResultValues.RowReader.class) List<List<JsonNode>> rows,
    @Nullable String next) {
  /** A column, with its type in Spark's DDL spelling. */
  public record Column(String name, String type) {}
}
