package io.junction.commit.past;

import io.junction.ledger.index.Dataset;
import io.junction.ledger.past.SnapshotRecords;
import jakarta.inject.Inject;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that have left a table's metadata and are still within reach. Each is recorded
 * before it leaves, so whoever reads the metadata first and these afterwards misses none. Some may
 * be in both.
 */
public final class TrimmedSnapshots {
  private static final int PAGE = 500;

  private final SnapshotRecords records;

  @Inject
  public TrimmedSnapshots(SnapshotRecords records) {
    this.records = records;
  }

  /** All of them by sequence number, loaded a page at a time. There may be millions. */
  public Iterable<Snapshot> of(Dataset table) {
    return () ->
        Stream.iterate(
                page(table, null, PAGE),
                page -> !page.isEmpty(),
                page -> page(table, page.get(page.size() - 1), PAGE))
            .flatMap(List::stream)
            .iterator();
  }

  /** The next ones by sequence number, from the oldest if none is given. */
  public List<Snapshot> page(Dataset table, @Nullable Snapshot after, int limit) {
    return records
        .after(
            table.id(),
            after == null ? -1 : after.sequenceNumber(),
            after == null ? 0 : after.snapshotId(),
            limit)
        .stream()
        .map(TrimmedSnapshots::parse)
        .toList();
  }

  static Snapshot parse(SnapshotRecords.Row row) {
    return SnapshotParser.fromJson(row.json());
  }
}
