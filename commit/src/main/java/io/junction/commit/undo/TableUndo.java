package io.junction.commit.undo;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.commit.changes.DefinitionChange;
import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.Span;
import io.junction.commit.past.Past;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The undo of one operation on one table. If the files that it touched are as it left them, they go
 * back to what they were. Otherwise {@link RowUndo} takes back its rows. Nothing here changes
 * anything.
 */
public final class TableUndo {
  private final TableMetadata base;
  private final Table table;
  private final Span write;
  private final LaterWrites later;
  private final @Nullable AffectedRows rows;
  private final DefinitionUndo definition;

  /**
   * Refuses what the table's snapshots alone rule out.
   *
   * @param snapshotId the operation's last in this table
   * @param rows those that it changed, if they are known
   * @param undos the undos that have landed on the table, each with the operation that it reverses
   */
  public TableUndo(Past past, long snapshotId, @Nullable AffectedRows rows, Map<UUID, UUID> undos) {
    this.rows = rows;
    base = past.metadata();
    table = past.table();
    write =
        Span.endingIn(table, snapshotId)
            .orElseThrow(
                () ->
                    impossible(
                        "its snapshot, or the one before it, has expired, and the old rows with it. "
                            + past.reach()
                            + " Change the rows with SQL."));
    later =
        LaterWrites.than(past, snapshotId, undos)
            .orElseThrow(
                () ->
                    impossible(
                        "it is not on the branch main, or snapshots after it have expired. "
                            + past.reach()
                            + " Change the rows with SQL."));
    List<Snapshot> undone = later.where(s -> undoes(s, undos));
    if (!undone.isEmpty()) {
      throw new JunctionException(
          ErrorCode.UNDO_CONFLICT,
          "The write is undone already, by " + LaterWrites.names(undone) + ".");
    }
    LaterWrites.refuse(
        later.where(DefinitionChange::replacesColumns), "The table has been replaced since");
    definition = new DefinitionUndo(base, write, later);
  }

  /**
   * Refuses to drop a table, which would hide the writes after this snapshot.
   *
   * @param snapshotId null for the table before its first
   */
  public static void requireUnwrittenSince(
      Past past, @Nullable Long snapshotId, Map<UUID, UUID> undos, String name) {
    String why = "The undo would drop " + name + ", which has been written to since";
    LaterWrites later =
        LaterWrites.than(past, snapshotId, undos)
            .orElseThrow(
                () ->
                    new JunctionException(
                        ErrorCode.UNDO_CONFLICT,
                        "The undo would drop %s, which may have been written to since: the snapshots that would tell have expired. %s"
                            .formatted(name, past.reach())));
    LaterWrites.refuse(later.where(TableUndo::changesSomething), why);
  }

  /** Neither a compaction does, nor the empty snapshot that voids a commit. */
  private static boolean changesSomething(Snapshot snapshot) {
    return DataOperations.APPEND.equals(snapshot.operation())
        ? Reversal.noted(snapshot, SnapshotSummary.ADDED_FILES_PROP) != null
            || DefinitionChange.of(snapshot).isPresent()
        : !DataOperations.REPLACE.equals(snapshot.operation());
  }

  /** Whether the write is known to have changed the definition. */
  public boolean recordsDefinition() {
    return DefinitionChange.of(write).isPresent();
  }

  public boolean changesDefinition() {
    return !definition.commit().updates().isEmpty();
  }

  /** What the write changed and an undo leaves as it is, each as a sentence. */
  public List<String> warnings() {
    return definition.warnings();
  }

  /** Plans it, or refuses it because of what later writes did to the files. */
  public Reversal plan(ReadBudget budget) {
    RowReader reader = new RowReader(table, budget);
    definition.checkFiles(reader);
    FileDiff touched = write.files(reader);
    Optional<String> misfit =
        ColumnFit.misfit(
                Span.schemaAt(table, write.parentId()),
                definition.schema(),
                touched.before().values().stream().map(FileScanTask::file).toList())
            .or(() -> tooLong(reader, touched));
    if (misfit.isPresent()) {
      throw LaterWrites.conflict(
          definition.laterChanges(), "Its old rows no longer fit the table: " + misfit.get());
    }
    Long head = Commit.headOf(base);
    boolean byFiles =
        touched.isEmpty()
            || (later.where(snapshot -> RowUndo.mayRevive(snapshot, write)).isEmpty()
                && FileDiff.of(reader, write.lastId(), head, touched::touches).isEmpty());
    AffectedRows reversed =
        rows == null ? null : new AffectedRows(rows.deleted(), rows.updated(), rows.inserted());
    if (byFiles) {
      return reversal(
          Reversal.Files.whole(
              touched.after().isEmpty() ? Map.of() : FileDiff.files(reader, head, touched::touches),
              touched.before().values()),
          touched.isEmpty() ? requireNonNullElse(reversed, AffectedRows.NONE) : reversed);
    } else if (!definition.schema().sameSchema(base.schema())) {
      throw LaterWrites.conflict(
          later.where(snapshot -> !Reversal.isPlainAppend(snapshot)),
          "It changed both columns and rows, and later writes have changed its files");
    }
    RowUndo byRows = new RowUndo(reader, touched);
    return reversal(byRows.plan(write, later), reversed != null ? reversed : byRows.counted());
  }

  private Optional<String> tooLong(RowReader reader, FileDiff touched) {
    return LengthLimits.tightenedBy(
            Stream.concat(write.snapshots().stream(), later.all().stream()).toList(),
            definition.commit().applyTo(base))
        .misfit(reader, touched.left(reader));
  }

  /** The snapshot of an ALTER's undo does not say what it reverses, but the ledger does. */
  private boolean undoes(Snapshot other, Map<UUID, UUID> undos) {
    String signer = Signature.operationOf(write.snapshots().get(0)).orElse("");
    return Long.toString(write.lastId()).equals(Reversal.noted(other, Reversal.UNDONE))
        || undos.entrySet().stream()
            .filter(undo -> undo.getValue().toString().equals(signer))
            .anyMatch(
                undo -> Signature.operationOf(other).equals(Optional.of(undo.getKey().toString())));
  }

  private Reversal reversal(Reversal.Files files, @Nullable AffectedRows changed) {
    return new Reversal(
        base,
        definition.commit(),
        files,
        changed,
        Map.of(Reversal.UNDONE, Long.toString(write.lastId())));
  }

  static JunctionException impossible(String why) {
    return new JunctionException(ErrorCode.CONFLICT, "The write cannot be undone: " + why);
  }
}
