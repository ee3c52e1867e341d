package io.junction.port.result;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.service.result.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that are made as they are read, so that a long listing is never in memory as a whole. */
public final class ListedRows implements Rows {
  private static final int MAX_BATCH_ROWS = 1_000;

  /** A row may need its table from the upstream catalog. */
  private static final Duration MAX_BATCH_TIME = Duration.ofSeconds(1);

  private final List<QueryResult.Column> columns;
  private final Iterable<List<JsonNode>> all;
  private @Nullable Iterator<List<JsonNode>> rest;

  public ListedRows(List<QueryResult.Column> columns, Iterable<List<JsonNode>> all) {
    this.columns = columns;
    this.all = all;
  }

  /** Takes strings, numbers, booleans and nulls. */
  public static List<JsonNode> row(@Nullable Object... values) {
    List<JsonNode> row = new ArrayList<>();
    for (Object value : values) {
      row.add(value == null ? NullNode.getInstance() : Json.mapper().valueToTree(value));
    }
    return row;
  }

  @Override
  public List<QueryResult.Column> columns() {
    return columns;
  }

  @Override
  public List<List<JsonNode>> next(int maxRows) {
    if (rest == null) {
      rest = all.iterator();
    }
    long end = System.nanoTime() + MAX_BATCH_TIME.toNanos();
    List<List<JsonNode>> rows = new ArrayList<>();
    while (rows.size() < Math.min(maxRows, MAX_BATCH_ROWS)
        && (rows.isEmpty() || end - System.nanoTime() > 0)
        && rest.hasNext()) {
      rows.add(rest.next());
    }
    return rows;
  }

  @Override
  public void rewind() {
    rest = null;
  }
}
