package io.junction.commit;

import io.junction.commit.changes.FileDiff;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.contract.AffectedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the rows that another engine's commit changes, where its files tell them. A summary does
 * not: it also counts the rows that were deleted before. An updated row counts as deleted and
 * inserted.
 */
final class EngineCounts {
  private static final Logger LOG = LoggerFactory.getLogger(EngineCounts.class);

  private EngineCounts() {}

  /**
   * Reads only a little, and only files that have passed the rules.
   *
   * @param after the table as the commit leaves it
   */
  static Optional<AffectedRows> of(CommitFiles.Part part, TableMetadata after, FileIO io) {
    try {
      RowReader reader = new RowReader(new Draft(after, io).table(), ReadBudget.forPositions());
      List<@Nullable AffectedRows> each = new ArrayList<>();
      part.commit().snapshots().forEach(one -> each.add(of(one, part.replaces(), reader)));
      return Optional.ofNullable(AffectedRows.sum(each));
    } catch (RuntimeException e) {
      // A count is not worth failing a commit for.
      LOG.debug("A commit to dataset {} is not counted: {}", part.table().id(), e.getClass());
      return Optional.empty();
    }
  }

  private static @Nullable AffectedRows of(Snapshot snapshot, boolean replaces, RowReader reader) {
    String verb = EngineVerbs.of(snapshot);
    AffectedRows appended = new RowCounts(verb, false, snapshot).exact();
    if (appended != null) {
      return appended;
    }
    // Unless the old rows go whatever they are, new files may hold copies of them.
    boolean noCopies = replaces || EngineVerbs.replacesPartitions(snapshot);
    if (verb.equals(EngineVerbs.REWRITE)
        || (verb.equals(EngineVerbs.OVERWRITE) && !noCopies)
        || EngineVerbs.has(snapshot, SnapshotSummary.ADDED_EQ_DELETES_PROP)) {
      return null;
    }
    FileDiff files = FileDiff.of(reader, snapshot.parentId(), snapshot.snapshotId());
    return noCopies || files.newFiles().isEmpty() || files.reversed().newFiles().isEmpty()
        ? new AffectedRows(files.reversed().countLeft(reader), 0, files.countLeft(reader))
        : null;
  }
}
