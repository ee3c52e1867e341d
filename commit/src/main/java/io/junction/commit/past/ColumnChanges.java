package io.junction.commit.past;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.undo.LengthLimits;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Policies;
import io.junction.ledger.past.SnapshotRecords;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps a compaction from ruling out the undo of a change of columns. A rewritten file lacks a
 * dropped column's values, and holds a widened column in its new type.
 */
public final class ColumnChanges {
  /** A table that keeps everything would otherwise never have those files compacted. */
  private static final Duration HOLD_WITHOUT_RETENTION = Duration.ofDays(7);

  /** Data files up to this sequence number stay as they are until this time. */
  public record Hold(long sequenceNumber, Instant until) {}

  private final SnapshotRecords records;
  private final Policies policies;

  @Inject
  ColumnChanges(SnapshotRecords records, Policies policies) {
    this.records = records;
    this.policies = policies;
  }

  /** Empty unless such a change can still be undone. */
  public Optional<Hold> hold(Dataset table, TableMetadata metadata) {
    return Stream.concat(
            metadata.snapshots().stream().filter(snapshot -> needsOldFiles(metadata, snapshot)),
            records.lastColumnChange(table.id()).map(TrimmedSnapshots::parse).stream())
        .max(Comparator.comparingLong(Snapshot::sequenceNumber))
        .map(
            last ->
                new Hold(
                    last.sequenceNumber(),
                    Instant.ofEpochMilli(last.timestampMillis())
                        .plus(
                            requireNonNullElse(
                                policies.of(table).retention(), HOLD_WITHOUT_RETENTION))))
        .filter(hold -> hold.until().isAfter(Instant.now()));
  }

  static boolean needsOldFiles(TableMetadata table, Snapshot snapshot) {
    DefinitionChange change = DefinitionChange.of(snapshot).orElse(null);
    if (change == null) {
      return false;
    }
    Schema before = table.schemasById().get(change.before().schema());
    Schema after = table.schemasById().get(change.after().schema());
    return DefinitionChange.replacesColumns(snapshot)
        || LengthLimits.changedBy(change)
        || (before != null && after != null && dropsOrWidens(before, after));
  }

  private static boolean dropsOrWidens(Schema before, Schema after) {
    for (NestedField was : TypeUtil.indexById(before.asStruct()).values()) {
      NestedField is = after.findField(was.fieldId());
      if (is == null || (was.type().isPrimitiveType() && !was.type().equals(is.type()))) {
        return true;
      }
    }
    return false;
  }
}
