package io.junction.commit.undo;

import io.junction.commit.past.Archive;
import io.junction.commit.past.TrimPlan;
import io.junction.ledger.past.OpenWork;
import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The ledger's record of one table's trimmed snapshots, without PostgreSQL. */
final class MemoryArchive implements Archive {
  private static final Duration RETENTION = Duration.ofDays(7);

  private final Map<Long, Row> rows = new HashMap<>();
  private final NavigableMap<Long, Head> heads = new TreeMap<>();

  void record(TableMetadata table, List<Snapshot> leaving) {
    TrimPlan plan =
        new TrimPlan(table, RETENTION, OpenWork.Needs.NONE, Set.of(), System.currentTimeMillis());
    plan.rowsBefore(leaving).forEach(row -> rows.putIfAbsent(row.snapshotId(), row));
    plan.headsBefore(leaving).forEach(head -> heads.putIfAbsent(head.headUntil(), head));
  }

  @Override
  public List<Row> ancestors(long snapshotId, int limit) {
    return Stream.iterate(rows.get(snapshotId), Objects::nonNull, row -> rows.get(row.parentId()))
        .limit(limit)
        .toList();
  }

  @Override
  public Optional<Head> firstHeadBeyond(long millis) {
    return Optional.ofNullable(heads.higherEntry(millis)).map(Map.Entry::getValue);
  }

  @Override
  public Optional<Duration> retention() {
    return Optional.of(RETENTION);
  }
}
