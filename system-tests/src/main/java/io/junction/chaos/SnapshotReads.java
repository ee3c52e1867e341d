package io.junction.chaos;

import io.junction.contract.Text;
import io.junction.lab.RetainedTable;
import io.junction.lab.Violation;
import io.junction.lab.Violation.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Reads the snapshots that tables retain, and compares each compaction's rows with its parent's.
 */
final class SnapshotReads {
  private final Supplier<List<RetainedTable>> source;

  // By snapshot id.
  private final Map<Long, List<String>> rows = new HashMap<>();
  private final Map<Long, Set<String>> files = new HashMap<>();
  private final Map<Long, Violation> found = new ConcurrentHashMap<>();
  private final Set<Long> compared = new HashSet<>();
  private boolean comparedAMerge;

  SnapshotReads(Supplier<List<RetainedTable>> source) {
    this.source = source;
  }

  /** Reads the new snapshots. Files never change, so for the others it is enough that all exist. */
  synchronized void check() {
    Set<String> present = new HashSet<>();
    Set<Long> retained = new HashSet<>();
    for (RetainedTable table : source.get()) {
      for (Snapshot snapshot : table.snapshots()) {
        retained.add(snapshot.snapshotId());
        try {
          checkOne(table, snapshot, present);
        } catch (RuntimeException e) {
          reportIfStillRetained(table, snapshot, e);
        }
      }
    }
    files.keySet().retainAll(retained);
  }

  /** Reads every retained snapshot, also those that were read before. */
  synchronized void checkAfresh() {
    files.clear();
    check();
  }

  synchronized int snapshotsRead() {
    return rows.size();
  }

  synchronized int compactionsCompared() {
    return compared.size();
  }

  /** A compaction that only merged manifests, or that was never read, shows nothing about rows. */
  synchronized Optional<Violation> noMergeCompared() {
    return comparedAMerge
        ? Optional.empty()
        : Optional.of(
            new Violation(Kind.UPKEEP_NEVER_RAN, "no rewrite of data files was compared"));
  }

  /** It does not wait for a round of reads. */
  List<Violation> violations() {
    return List.copyOf(found.values());
  }

  private void checkOne(RetainedTable table, Snapshot snapshot, Set<String> present) {
    Set<String> needed = files.get(snapshot.snapshotId());
    if (needed == null) {
      read(table, snapshot);
      needed = table.files(snapshot);
      files.put(snapshot.snapshotId(), needed);
    }
    for (String file : needed) {
      if (!present.contains(file) && !table.io().newInputFile(file).exists()) {
        throw new NotFoundException("%s is gone", file);
      }
      present.add(file);
    }
  }

  private void read(RetainedTable table, Snapshot snapshot) {
    List<String> now = table.rows(snapshot);
    List<String> earlier = rows.putIfAbsent(snapshot.snapshotId(), now);
    if (earlier != null && !earlier.equals(now)) {
      report(Kind.UNREADABLE_SNAPSHOT, table, snapshot, "had " + earlier + ", and now has " + now);
    }
    List<String> parent = rows.get(snapshot.parentId());
    if (DataOperations.REPLACE.equals(snapshot.operation()) && parent != null) {
      compared.add(snapshot.snapshotId());
      comparedAMerge |= snapshot.summary().containsKey(SnapshotSummary.DELETED_FILES_PROP);
      if (!parent.equals(now)) {
        report(Kind.COMPACTION_CHANGED_ROWS, table, snapshot, "turned " + parent + " into " + now);
      }
    }
  }

  /** A snapshot may expire while it is read. One that is retained afterwards was so all along. */
  private void reportIfStillRetained(RetainedTable table, Snapshot snapshot, RuntimeException e) {
    if (!found.containsKey(snapshot.snapshotId())
        && source.get().stream()
            .filter(now -> now.id().equals(table.id()))
            .flatMap(now -> now.snapshots().stream())
            .anyMatch(each -> each.snapshotId() == snapshot.snapshotId())) {
      report(Kind.UNREADABLE_SNAPSHOT, table, snapshot, "fails: " + e);
    }
  }

  private void report(Kind kind, RetainedTable table, Snapshot snapshot, String what) {
    String detail = "snapshot %s of %s %s".formatted(snapshot.snapshotId(), table.name(), what);
    found.putIfAbsent(snapshot.snapshotId(), new Violation(kind, Text.shorten(detail, 2000)));
  }
}
