package io.junction.commit.undo;

import io.junction.commit.Commit;
import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.RowSet;
import io.junction.contract.AffectedRows;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to bring back an earlier state on a table's present head.
 *
 * @param definition the commit that changes the definition, if anything in it is to change
 * @param rows those that it changes; null if they are not known
 * @param summary what its snapshot says of it: {@link #UNDONE} or {@link #RESTORED}
 */
public record Reversal(
    TableMetadata base,
    Commit definition,
    Files files,
    @Nullable AffectedRows rows,
    Map<String, String> summary) {
  /** In the summary of an undo's snapshot: the id of the snapshot that it reverses. */
  static final String UNDONE = "junction.undone-snapshot-id";

  /** In the summary of a restore's snapshot: the id of the snapshot whose rows it has. */
  static final String RESTORED = "junction.restored-snapshot-id";

  /**
   * Its work on files.
   *
   * @param removed present files that go
   * @param copied earlier files that come back as they were, with their deletes then
   * @param kept the rows of removed files that are written again
   * @param returned earlier rows that are written again
   */
  record Files(
      Map<FileIdentity, FileScanTask> removed,
      Collection<FileScanTask> copied,
      RowSet kept,
      RowSet returned) {
    static final Files NONE = whole(Map.of(), List.of());

    static Files whole(Map<FileIdentity, FileScanTask> removed, Collection<FileScanTask> copied) {
      return new Files(removed, copied, RowSet.NONE, RowSet.NONE);
    }

    boolean isEmpty() {
      return removed.isEmpty() && copied.isEmpty() && returned.isEmpty();
    }

    /** A file from before format version 3 gets its id from the first commit after the upgrade. */
    @Nullable Long firstRowId(DataFile restored) {
      FileScanTask present = removed.get(FileIdentity.of(restored.location()));
      return present != null ? present.file().firstRowId() : restored.firstRowId();
    }
  }

  /** Whether a snapshot is an undo's or a restore's, the only appends that can hold old rows. */
  public static boolean made(Snapshot snapshot) {
    return snapshot.summary() != null
        && (snapshot.summary().containsKey(UNDONE) || snapshot.summary().containsKey(RESTORED));
  }

  /** Whether a snapshot only adds rows that are new to the table. */
  static boolean isPlainAppend(Snapshot snapshot) {
    return DataOperations.APPEND.equals(snapshot.operation()) && !made(snapshot);
  }

  /** A key of a snapshot's summary, which one of format version 1 may lack. */
  static @Nullable String noted(Snapshot snapshot, String key) {
    return snapshot.summary() == null ? null : snapshot.summary().get(key);
  }

  /**
   * A commit without updates. Rows that were checked under these columns must not land under
   * others.
   */
  static Commit underColumnsOf(TableMetadata base) {
    return Commit.to(base)
        .asserting(new UpdateRequirement.AssertCurrentSchemaID(base.currentSchemaId()));
  }

  /** The commit for a change of the definition alone. It was checked against this head's rows. */
  public Commit definitionAlone() {
    return definition.assertingMain(base);
  }

  /** Whether there is nothing to change. */
  public boolean isEmpty() {
    return files.isEmpty() && definition.updates().isEmpty();
  }
}
