package io.junction.commit.past;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.Commit;
import io.junction.ledger.past.OpenWork;
import io.junction.ledger.past.SnapshotRecords;
import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Which snapshots leave a table's metadata, and what is recorded first. Pure. Times are
 * milliseconds since 1970.
 */
public final class TrimPlan {
  /** The metadata holds this many of the newest snapshots, and those that something needs there. */
  public static final int CAP = 1_000;

  private final TableMetadata table;
  private final List<Snapshot> oldestFirst;
  private final List<Head> heads;
  private final Set<Long> named = new HashSet<>();
  private final Map<Long, Long> headUntil = new HashMap<>();
  private final List<Snapshot> removed = new ArrayList<>();
  private final long cutoff;
  private long nextDue;

  /** The awaited snapshots stay past the retention, though not beyond the cap. */
  public TrimPlan(
      TableMetadata table, Duration retention, OpenWork.Needs open, Set<Long> awaited, long now) {
    this.table = table;
    // Open work may read whatever was within the retention when it began.
    cutoff = Math.min(now, open.since()) - retention.toMillis();
    heads = SnapshotLog.heads(table);
    oldestFirst =
        table.snapshots().stream()
            .sorted(
                Comparator.comparingLong(Snapshot::sequenceNumber)
                    .thenComparingLong(Snapshot::timestampMillis))
            .toList();
    findEnds();
    List<Snapshot> newestFirst = new ArrayList<>(oldestFirst);
    Collections.reverse(newestFirst);
    KeptSnapshots kept = new KeptSnapshots(table, newestFirst, open, cutoff, now);
    nextDue = kept.nextLapse();
    for (int i = 0; i < oldestFirst.size(); i++) {
      Snapshot snapshot = oldestFirst.get(i);
      boolean ages = !kept.always(snapshot) && !kept.belowCap(snapshot);
      if ((!kept.always(snapshot) && i < oldestFirst.size() - CAP)
          || (ages && endOf(snapshot) < cutoff && !awaited.contains(snapshot.snapshotId()))) {
        removed.add(snapshot);
      } else if (ages || open.keepsSome()) {
        dueAfter(endOf(snapshot), retention);
      }
    }
  }

  /** Oldest first. */
  public List<Snapshot> removed() {
    return removed;
  }

  /** What stopped being a head before this time is no longer needed. */
  public long cutoff() {
    return cutoff;
  }

  /** When a snapshot that stays passes the retention, which may be in the past. */
  public long nextDue() {
    return nextDue;
  }

  /** The snapshots that the tags and the branches other than main name. */
  public Set<Long> named() {
    return named;
  }

  /**
   * The rows of the named snapshots. A table does not show when a tag or branch was removed, so
   * their retention starts when a trim finds that.
   */
  public List<Row> namedRows() {
    return rowsOf(named);
  }

  /**
   * The other rows to record before these snapshots are removed. Older snapshots that stay are
   * among them, since they lose their children and their entries in the log, which tell their
   * times.
   */
  public List<Row> rowsBefore(List<Snapshot> leaving) {
    Set<Long> ids = upTo(leaving);
    headsBefore(leaving).forEach(head -> ids.add(head.snapshotId()));
    ids.remove(Commit.headOf(table));
    ids.removeAll(named);
    return rowsOf(ids);
  }

  /** The part of the log that removing these snapshots cuts off, or leaves before a gap. */
  public List<Head> headsBefore(List<Snapshot> leaving) {
    Set<Long> ids = leaving.stream().map(Snapshot::snapshotId).collect(toSet());
    long cut =
        table.snapshotLog().stream()
            .filter(entry -> ids.contains(entry.snapshotId()))
            .mapToLong(HistoryEntry::timestampMillis)
            .max()
            .orElse(Long.MIN_VALUE);
    Set<Long> older = upTo(leaving);
    return heads.stream()
        .filter(head -> head.headSince() <= cut || older.contains(head.snapshotId()))
        .filter(
            head -> cutoff <= head.headUntil() && head.headUntil() < SnapshotRecords.STILL_NAMED)
        .toList();
  }

  private Set<Long> upTo(List<Snapshot> leaving) {
    Set<Long> ids = new HashSet<>();
    int last = leaving.isEmpty() ? -1 : oldestFirst.indexOf(leaving.get(leaving.size() - 1));
    oldestFirst.subList(0, last + 1).forEach(snapshot -> ids.add(snapshot.snapshotId()));
    return ids;
  }

  private List<Row> rowsOf(Set<Long> ids) {
    Set<Long> halfway = ids.isEmpty() ? Set.of() : SnapshotLog.halfway(table);
    return oldestFirst.stream()
        .filter(snapshot -> ids.contains(snapshot.snapshotId()) && endOf(snapshot) >= cutoff)
        .map(
            snapshot ->
                new Row(
                    snapshot.snapshotId(),
                    snapshot.parentId(),
                    snapshot.sequenceNumber(),
                    endOf(snapshot),
                    halfway.contains(snapshot.snapshotId()),
                    ColumnChanges.needsOldFiles(table, snapshot),
                    SnapshotParser.toJson(snapshot, false)))
        .toList();
  }

  /** A parent lasts as long as the retention covers its child's write, whose undo needs it. */
  private void findEnds() {
    heads.forEach(head -> headUntil.merge(head.snapshotId(), head.headUntil(), Math::max));
    oldestFirst.stream()
        .filter(child -> child.parentId() != null)
        .forEach(child -> headUntil.merge(child.parentId(), child.timestampMillis(), Math::max));
    table
        .refs()
        .forEach(
            (name, ref) -> {
              headUntil.put(ref.snapshotId(), SnapshotRecords.STILL_NAMED);
              if (!Objects.equals(name, SnapshotRef.MAIN_BRANCH)) {
                named.add(ref.snapshotId());
              }
            });
  }

  private long endOf(Snapshot snapshot) {
    return Math.max(snapshot.timestampMillis(), headUntil.getOrDefault(snapshot.snapshotId(), 0L));
  }

  private void dueAfter(long end, Duration retention) {
    if (end < SnapshotRecords.STILL_NAMED) {
      nextDue = Math.min(nextDue, end + retention.toMillis());
    }
  }
}
