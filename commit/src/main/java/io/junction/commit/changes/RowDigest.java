package io.junction.commit.changes;

import org.apache.iceberg.data.Record;

/** How many rows there are, and the sum of their {@link RowKey}s, which no order changes. */
public record RowDigest(long rows, long high, long low) {
  public static final RowDigest NONE = new RowDigest(0, 0, 0);

  public static RowDigest of(Record row) {
    RowKey key = RowKey.of(row);
    return new RowDigest(1, key.high(), key.low());
  }

  public RowDigest plus(RowDigest other) {
    return new RowDigest(rows + other.rows, high + other.high, low + other.low);
  }
}
