package io.junction.commit.undo;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Commit;
import io.junction.commit.Draft;
import io.junction.commit.RowCounts;
import io.junction.contract.AffectedRows;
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
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** Writes the files and the snapshot that carry out a {@link Reversal}. It commits nothing. */
public final class Restoration {
  /** In the summary of an undo's snapshot: the id of the snapshot that it reverses. */
  public static final String UNDONE_SNAPSHOT = "junction.undone-snapshot-id";

  private final FileIO io;
  private final long undoneSnapshotId;
  private final List<String> written = new ArrayList<>();

  public Restoration(FileIO io, long undoneSnapshotId) {
    this.io = io;
    this.undoneSnapshotId = undoneSnapshotId;
  }

  /**
   * The commit, still unsigned.
   *
   * @throws InterruptedIOException if the thread is interrupted while files are copied
   */
  public Commit prepare(Reversal reversal, @Nullable AffectedRows rows) throws IOException {
    Draft draft = new Draft(reversal.base(), io);
    Table table = draft.table();
    RowDelta delta = table.newRowDelta().set(UNDONE_SNAPSHOT, Long.toString(undoneSnapshotId));
    if (rows != null) {
      RowCounts.summaryOf(rows).forEach(delta::set);
    }
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    // A file whose deletes change is replaced too. Another engine that is rewriting it notices a
    // file that is gone, and would not notice deletes that were lifted.
    for (FileScanTask present : reversal.now().values()) {
      delta.removeRows(present.file());
      present.deletes().stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(delta::removeDeletes);
    }
    PositionDeletes deletes = new PositionDeletes(table, written::add);
    RowIds rowIds = new RowIds(io);
    for (FileScanTask old : reversal.before().values()) {
      DataFile copy = copy(table, old.file());
      rowIds.keep(copy.location(), reversal.firstRowId(old.file()));
      delta.addRows(copy);
      deletes.rewrite(old.deletes(), old.file(), copy).forEach(delta::addDeletes);
    }
    try {
      Snapshot snapshot = delta.apply();
      rowIds.writeInto(snapshot);
      return Commit.to(reversal.base()).addingToMain(reversal.base(), snapshot);
    } finally {
      written.addAll(draft.written());
    }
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
        .withPartition(widened(file.partition(), spec))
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

  /** A partition column may have become a BIGINT or a DOUBLE since the file was written. */
  private static StructLike widened(StructLike partition, PartitionSpec spec) {
    PartitionData values = new PartitionData(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      Object value = partition.get(i, Object.class);
      if (value instanceof Integer narrow && spec.javaClasses()[i] == Long.class) {
        value = narrow.longValue();
      } else if (value instanceof Float narrow && spec.javaClasses()[i] == Double.class) {
        value = narrow.doubleValue();
      }
      values.set(i, value);
    }
    return values;
  }
}
