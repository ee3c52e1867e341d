package io.junction.commit.undo;

import io.junction.commit.Commit;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import io.junction.commit.changes.Span;
import io.junction.commit.changes.Unmatched;
import io.junction.commit.past.Past;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Plans to put a table's rows back as they were in a snapshot. Its definition stays. */
public final class TableRestore {
  private final TableMetadata base;
  private final Table table;
  private final long snapshotId;
  private final LengthLimits lengths;

  /**
   * Refuses what the table's snapshots alone rule out.
   *
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   */
  public TableRestore(Past past, long snapshotId, Map<UUID, UUID> undos) {
    this.snapshotId = snapshotId;
    base = past.metadata();
    table = past.table();
    if (past.isHalfway(snapshotId)) {
      throw JunctionException.invalid(
          "The snapshot %s is halfway through the operation %s, which landed only as a whole. Restore its last snapshot, or the one before its first."
              .formatted(snapshotId, LaterWrites.names(List.of(table.snapshot(snapshotId)))));
    }
    Optional<LaterWrites> since = LaterWrites.than(past, snapshotId, undos, other -> false);
    lengths =
        since
            .map(later -> LengthLimits.tightenedBy(later.all(), base))
            .orElseGet(() -> LengthLimits.of(base));
    List<Snapshot> replaces =
        since.map(later -> later.where(DefinitionChange::replacesColumns)).orElse(List.of());
    if (!replaces.isEmpty()) {
      throw impossible(
          "it has been replaced since, with other columns. Undo %s first"
              .formatted(LaterWrites.names(replaces)));
    }
  }

  /** Plans it and counts its rows, an updated one as deleted and inserted. */
  public Reversal plan(ReadBudget budget) {
    RowReader reader = new RowReader(table, budget);
    FileDiff back = FileDiff.of(reader, snapshotId, Commit.headOf(base)).reversed();
    Optional<String> misfit =
        ColumnFit.misfit(Span.schemaAt(table, snapshotId), base.schema(), back.newFiles())
            .or(() -> lengths.misfit(reader, back.arrived(reader)));
    if (misfit.isPresent()) {
      throw impossible("the old rows no longer fit it: " + misfit.get());
    }
    AffectedRows rows = count(reader, back);
    return new Reversal(
        base,
        Reversal.underColumnsOf(base),
        AffectedRows.NONE.equals(rows)
            ? Reversal.Files.NONE
            : Reversal.Files.whole(back.before(), back.after().values()),
        rows,
        Map.of(Reversal.RESTORED, Long.toString(snapshotId)));
  }

  /** Null if the files are too large to compare. They can be restored all the same. */
  private @Nullable AffectedRows count(RowReader reader, FileDiff back) {
    long leaving = size(back.left(reader));
    long arriving = size(back.arrived(reader));
    if (leaving == 0 || arriving == 0) {
      return new AffectedRows(arriving, 0, leaving);
    }
    try {
      Unmatched net =
          Unmatched.of(
              reader, base.schema(), RowSet.of(back.left(reader)), RowSet.of(back.arrived(reader)));
      return new AffectedRows(net.second().size(), 0, net.first().size());
    } catch (JunctionException e) {
      if (e.code() != ErrorCode.TOO_LARGE) {
        throw e;
      }
      return null;
    }
  }

  private static long size(Stream<RowSet.Part> parts) {
    return parts.mapToLong(part -> part.positions().cardinality()).sum();
  }

  private static JunctionException impossible(String why) {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "The table cannot be restored: " + why + ". VERSION AS OF reads the old rows.");
  }
}
