package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.RowCounts;
import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.changes.RowReader;
import io.junction.commit.changes.RowSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/** Writes the files and the snapshot that carry out a {@link Reversal}. It commits nothing. */
public final class Restoration {
  private final FileIO io;
  private final List<String> written = new ArrayList<>();

  public Restoration(FileIO io) {
    this.io = io;
  }

  /**
   * The commit, still unsigned.
   *
   * @throws InterruptedIOException if the thread is interrupted while files are copied
   */
  public Commit prepare(Reversal reversal) throws IOException {
    TableMetadata base = reversal.base();
    Draft draft = new Draft(reversal.definition().applyTo(base), io);
    Table table = draft.table();
    RowIds rowIds = new RowIds(io);
    SnapshotUpdate<?> update =
        reversal.files().isEmpty() ? table.newFastAppend() : delta(table, reversal.files(), rowIds);
    reversal.summary().forEach(update::set);
    if (reversal.rows() != null) {
      RowCounts.summaryOf(reversal.rows()).forEach(update::set);
    }
    try {
      Snapshot snapshot = update.apply();
      rowIds.writeInto(snapshot);
      return reversal.definition().addingToMain(base, snapshot);
    } finally {
      written.addAll(draft.written());
    }
  }

  private RowDelta delta(Table table, Reversal.Files files, RowIds rowIds) throws IOException {
    RowDelta delta = table.newRowDelta();
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    // A file whose deletes change is replaced too. Another engine that is rewriting it notices a
    // file that is gone, and would not notice deletes that were lifted.
    for (FileScanTask present : files.removed().values()) {
      delta.removeRows(present.file());
      present.deletes().stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(delta::removeDeletes);
    }
    RowReader reader = new RowReader(table, ReadBudget.full());
    PositionDeletes deletes = new PositionDeletes(table, written::add);
    for (FileScanTask old : files.copied()) {
      DataFile copy = copy(table, old.file());
      rowIds.keep(copy.location(), files.firstRowId(old.file()));
      delta.addRows(copy);
      deletes.allBut(reader.live(old).positions(), copy).forEach(delta::addDeletes);
    }
    RowFiles rowFiles = new RowFiles(table, written::add);
    for (RowSet.Part kept : files.kept().parts()) {
      delta.addRows(rowFiles.write(kept, false));
    }
    for (RowSet.Part returned : files.returned().parts()) {
      delta.addRows(rowFiles.write(returned, true));
    }
    return delta;
  }

  /** Deletes what was written. Only for a commit that has not landed and never can. */
  public void discard() {
    written.forEach(io::deleteFile);
    written.clear();
  }

  private DataFile copy(Table table, DataFile file) throws IOException {
    String name = FileIdentity.of(file.location()).copyName(file.format());
    String location = table.locationProvider().newDataLocation(name);
    try (InputStream in = io.newInputFile(file.location(), file.fileSizeInBytes()).newStream()) {
      written.add(location);
      try (OutputStream out = io.newOutputFile(location).create()) {
        byte[] buffer = new byte[1 << 16];
        for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
          if (Thread.interrupted()) {
            throw new InterruptedIOException();
          }
          out.write(buffer, 0, length);
        }
      }
    }
    PartitionSpec spec = requireNonNull(table.specs().get(file.specId()));
    return DataFiles.builder(spec)
        .withPath(location)
        .withFormat(file.format())
        .withFileSizeInBytes(file.fileSizeInBytes())
        .withPartition(RowFiles.partitionOf(file, spec))
        .withMetrics(
            new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                file.lowerBounds(),
                file.upperBounds()))
        .withSplitOffsets(file.splitOffsets())
        .withSortOrder(
            file.sortOrderId() == null ? null : table.sortOrders().get(file.sortOrderId()))
        .build();
  }
}
