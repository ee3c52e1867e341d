package io.junction.commit.past;

import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.TableProperties.MAX_SNAPSHOT_AGE_MS;
import static org.apache.iceberg.TableProperties.MIN_SNAPSHOTS_TO_KEEP;

import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.contract.JunctionException;
import io.junction.ledger.past.OpenWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The snapshots that something needs in the table's metadata itself, where a record would not do.
 */
final class KeptSnapshots {
  /** The principal of Junction's own entries. */
  private static final String SYSTEM = "junction";

  private final TableMetadata table;
  private final long now;
  private final Set<Long> always = new HashSet<>();

  /** A branch's own line, which can grow without bound, so the cap may still cut it. */
  private final Set<Long> belowCap = new HashSet<>();

  private long nextLapse = Long.MAX_VALUE;

  /** The cutoff is the time before which the past is no longer kept. */
  KeptSnapshots(
      TableMetadata table, List<Snapshot> newestFirst, OpenWork.Needs open, long cutoff, long now) {
    this.table = table;
    this.now = now;
    table.refs().forEach(this::keepFor);
    Checkpoints.lastOfEachWriter(
            newestFirst.stream().filter(s -> !Checkpoints.isCarrier(s)).toList())
        .forEach(last -> always.add(last.snapshotId()));
    keepUnpublished(cutoff);
    keepFor(open);
  }

  boolean always(Snapshot snapshot) {
    return always.contains(snapshot.snapshotId());
  }

  boolean belowCap(Snapshot snapshot) {
    return belowCap.contains(snapshot.snapshotId());
  }

  /** When time alone next ends a reason to keep one. The highest long for never. */
  long nextLapse() {
    return nextLapse;
  }

  private void keepFor(String name, SnapshotRef ref) {
    always.add(ref.snapshotId());
    if (!ref.isBranch()) {
      return;
    }
    List<Snapshot> line = new ArrayList<>();
    SnapshotUtil.ancestorsOf(ref.snapshotId(), table::snapshot).forEach(line::add);
    long count =
        Math.max(requireNonNullElse(ref.minSnapshotsToKeep(), 1), number(MIN_SNAPSHOTS_TO_KEEP));
    long age =
        Math.max(requireNonNullElse(ref.maxSnapshotAgeMs(), 0L), number(MAX_SNAPSHOT_AGE_MS));
    for (int i = 0; i < line.size(); i++) {
      Snapshot snapshot = line.get(i);
      if (i < count || (age > 0 && isYoungerThan(snapshot, age))) {
        always.add(snapshot.snapshotId());
      }
      // Main can be moved forward to a branch only over an unbroken line.
      if (Objects.equals(snapshot.snapshotId(), Commit.headOf(table))) {
        line.subList(0, i).forEach(ahead -> belowCap.add(ahead.snapshotId()));
      }
    }
    if (name.equals(SnapshotRef.MAIN_BRANCH)) {
      // Removing these would only make others like them.
      line.stream().takeWhile(Checkpoints::isCarrier).forEach(s -> always.add(s.snapshotId()));
    } else {
      // Checkpoints are carried forward only on main.
      for (Snapshot last : Checkpoints.lastOfEachWriter(line)) {
        line.subList(0, line.indexOf(last) + 1).forEach(s -> always.add(s.snapshotId()));
      }
    }
  }

  /** A write that is staged for an audit is published by its id, and no ref names it until then. */
  private void keepUnpublished(long cutoff) {
    Set<Long> parents = new HashSet<>();
    table.snapshots().forEach(snapshot -> parents.add(snapshot.parentId()));
    table.snapshots().stream()
        .filter(s -> !parents.contains(s.snapshotId()))
        .filter(
            s -> s.summary() != null && s.summary().containsKey(SnapshotSummary.STAGED_WAP_ID_PROP))
        .filter(staged -> isYoungerThan(staged, now - cutoff))
        .forEach(staged -> always.add(staged.snapshotId()));
  }

  private void keepFor(OpenWork.Needs open) {
    // A moment rolls forward over the upkeep that directly follows its head.
    Set<Long> moments = new HashSet<>(open.heads());
    table.snapshots().stream()
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .filter(s -> s.summary() != null && SYSTEM.equals(s.summary().get(Signature.PRINCIPAL)))
        .forEachOrdered(
            upkeep -> {
              if (moments.contains(upkeep.parentId())) {
                moments.add(upkeep.snapshotId());
              }
            });
    always.addAll(moments);
    // A lease is judged by the first snapshot after it opened.
    for (long opened : open.leasedAt()) {
      table.snapshots().stream()
          .filter(snapshot -> snapshot.sequenceNumber() > opened)
          .min(Comparator.comparingLong(Snapshot::sequenceNumber))
          .ifPresent(first -> always.add(first.snapshotId()));
    }
    // Only the metadata knows of a commit that bypassed the face. It may be a lease's, and a moment
    // has to step over it.
    for (Snapshot snapshot : table.snapshots()) {
      if (Signature.operationOf(snapshot)
          .map(open.operations()::contains)
          .orElse(snapshot.timestampMillis() >= open.since())) {
        always.add(snapshot.snapshotId());
      }
    }
  }

  private boolean isYoungerThan(Snapshot snapshot, long age) {
    long left = age - Math.max(0, now - snapshot.timestampMillis());
    if (left >= 0 && left < nextLapse - now) {
      nextLapse = now + left;
    }
    return left >= 0;
  }

  /** Iceberg's defaults for these do not apply: the retention takes their place. */
  private long number(String property) {
    try {
      return Long.parseLong(table.property(property, "0").strip());
    } catch (NumberFormatException e) {
      throw JunctionException.invalid(
          "The table's property %s is not a whole number, so no snapshot is trimmed. Set it again, or unset it."
              .formatted(property));
    }
  }
}
