package io.junction.commit.compact;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.SortedMerge;

/**
 * Sorts any number of rows in bounded memory. Its runs go into the table's own directory, where
 * Clean and an erasure find what a crash has left.
 */
final class RowSorter {
  /** Each open run holds a connection to the storage. */
  private static final int MAX_OPEN_RUNS = 16;

  private final NewFiles files;
  private final long maxBytes;
  private final Comparator<Record> order;

  /** With ids of its own, since readers fill in the lineage columns by theirs. */
  private final Schema stored;

  private final List<Record> held = new ArrayList<>();
  private final List<OutputFile> runs = new ArrayList<>();
  private long heldBytes;

  RowSorter(Schema columns, SortOrder sortOrder, NewFiles files, long maxBytes) {
    this.files = files;
    this.maxBytes = maxBytes;
    this.stored = TypeUtil.assignIncreasingFreshIds(new Schema(columns.columns()));
    Comparator<StructLike> keys = SortOrderComparators.forSchema(columns, sortOrder);
    InternalRecordWrapper left = new InternalRecordWrapper(columns.asStruct());
    InternalRecordWrapper right = new InternalRecordWrapper(columns.asStruct());
    this.order = (a, b) -> keys.compare(left.wrap(a), right.wrap(b));
  }

  void add(Record row, long bytes) {
    held.add(row);
    heldBytes += bytes;
    if (heldBytes > maxBytes) {
      held.sort(order);
      Uncheck.run(() -> spill(CloseableIterable.withNoopClose(held)));
      held.clear();
      heldBytes = 0;
    }
  }

  void drainTo(Consumer<Record> sink) throws IOException {
    while (runs.size() > MAX_OPEN_RUNS) {
      List<OutputFile> first = List.copyOf(runs.subList(0, MAX_OPEN_RUNS));
      spill(merged(first, List.of()));
      delete(first);
    }
    held.sort(order);
    try (CloseableIterable<Record> rows = merged(runs, held)) {
      rows.forEach(sink);
    }
    delete(List.copyOf(runs));
  }

  private void spill(CloseableIterable<Record> rows) throws IOException {
    OutputFile run = files.create("sorting", FileFormat.AVRO);
    try (rows;
        FileAppender<Record> out =
            Avro.write(run).schema(stored).createWriterFunc(DataWriter::create).build()) {
      for (Record row : rows) {
        GroupFile.stopIfInterrupted();
        out.add(row);
      }
    }
    runs.add(run);
  }

  private CloseableIterable<Record> merged(List<OutputFile> some, List<Record> sorted) {
    List<CloseableIterable<Record>> parts = new ArrayList<>();
    for (OutputFile run : some) {
      parts.add(
          Avro.read(run.toInputFile())
              .project(stored)
              .createResolvingReader(PlannedDataReader::create)
              .<Record>build());
    }
    parts.add(CloseableIterable.withNoopClose(sorted));
    return new SortedMerge<>(order, parts);
  }

  private void delete(List<OutputFile> merged) {
    files.delete(merged.stream().map(OutputFile::location).toList());
    runs.removeAll(merged);
  }
}
