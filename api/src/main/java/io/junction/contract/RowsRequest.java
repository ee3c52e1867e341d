package io.junction.contract;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a table to read.
 *
 * @param order column names, each with a leading minus to descend; empty for the table's key
 * @param snapshotId null for the current snapshot
 * @param limit null for a page of 1,000 rows, or a stream of all
 * @param transaction the id or name of the open transaction to read in
 */
public record RowsRequest(
    List<String> order,
    @Nullable Long snapshotId,
    long offset,
    @Nullable Long limit,
    @Nullable String transaction) {

  public static final RowsRequest ALL = new RowsRequest(List.of(), null, 0, null);

  public RowsRequest(
      List<String> order, @Nullable Long snapshotId, long offset, @Nullable Long limit) {
    this(order, snapshotId, offset, limit, null);
  }

  public RowsRequest orderedBy(String... columns) {
    return new RowsRequest(List.of(columns), snapshotId, offset, limit, transaction);
  }

  public RowsRequest atSnapshot(@Nullable Long id) {
    return new RowsRequest(order, id, offset, limit, transaction);
  }

  public RowsRequest range(long skipped, long max) {
    return new RowsRequest(order, snapshotId, skipped, max, transaction);
  }

  public RowsRequest inTransaction(@Nullable String idOrName) {
    return new RowsRequest(order, snapshotId, offset, limit, idOrName);
  }
}
