package io.junction.commit.undo;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import io.junction.commit.changes.Span;
import io.junction.commit.changes.Unmatched;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Plans to put a table's rows back as they were in a snapshot. Its definition stays. */
public final class TableRestore {
  private final TableMetadata base;
  private final Table table;
  private final long snapshotId;

  /**
   * Refuses what the table's metadata alone rules out.
   *
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   */
  public TableRestore(TableMetadata base, FileIO io, long snapshotId, Map<UUID, UUID> undos) {
    this.base = base;
    this.snapshotId = snapshotId;
    table = new Draft(base, io).table();
    List<Snapshot> replaces =
        LaterWrites.than(base, snapshotId, undos)
            .map(later -> later.where(DefinitionChange::replacesColumns))
            .orElse(List.of());
    if (!replaces.isEmpty()) {
      throw impossible(
          "it has been replaced since, with other columns. Undo %s first"
              .formatted(LaterWrites.names(replaces)));
    }
  }

  /** The head of main at a time. Empty before the oldest snapshot that is left. */
  public static Optional<Long> headAt(TableMetadata table, Instant at) {
    return table.snapshotLog().stream()
        .filter(entry -> !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(at))
        .reduce((earlier, later) -> later)
        .map(HistoryEntry::snapshotId);
  }

  /** Plans it and counts its rows, an updated one as deleted and inserted. */
  public Reversal plan(ReadBudget budget) {
    RowReader reader = new RowReader(table, budget);
    FileDiff back = FileDiff.of(reader, Commit.headOf(base), snapshotId);
    Optional<String> misfit =
        ColumnFit.misfit(Span.schemaAt(table, snapshotId), base.schema(), back.newFiles());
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
