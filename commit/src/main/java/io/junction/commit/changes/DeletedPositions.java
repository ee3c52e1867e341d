package io.junction.commit.changes;

import io.junction.contract.JunctionException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Takes the positions that delete files name out of one data file's rows. Iceberg's loader needs
 * memory in proportion to the highest position, which the file's writer chooses.
 */
record DeletedPositions(DataFile data, BitSet live, ReadBudget budget) {
  /** Where a vector has the number of its bitmaps, and the upper half of the first's positions. */
  private static final int BITMAPS_AT = 8;

  private static final int FIRST_KEY_AT = 16;

  void apply(DeleteFile deletes, InputFile input) {
    if (deletes.format() == FileFormat.PUFFIN) {
      Uncheck.run(() -> applyVector(deletes, input));
    } else {
      budget.withMemory(
          Uncheck.getAsLong(() -> ReadMemory.of(deletes, input)), () -> applyRows(deletes, input));
    }
  }

  private void applyRows(DeleteFile deletes, InputFile input) throws IOException {
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(deletes.format(), Record.class, input);
    try (CloseableIterable<Record> rows =
        reader
            .project(DeleteSchemaUtil.pathPosSchema())
            .filter(Expressions.equal(MetadataColumns.DELETE_FILE_PATH.name(), data.location()))
            .build()) {
      long read = 0;
      for (Record row : rows) {
        if (++read > deletes.recordCount()) {
          budget.spendOnRow();
        }
        if (data.location().equals(row.get(0).toString())) {
          clear(row.get(1, Long.class));
        }
      }
    }
  }

  private void applyVector(DeleteFile vector, InputFile input) throws IOException {
    long size = vector.contentSizeInBytes();
    if (size > vector.fileSizeInBytes()) {
      throw malformed();
    }
    byte[] bytes;
    try (SeekableInputStream in = input.newStream()) {
      in.seek(vector.contentOffset());
      bytes = in.readNBytes(Math.toIntExact(size));
    }
    ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long bitmaps = header.getLong(BITMAPS_AT);
    if (bitmaps != 0 && (bitmaps != 1 || header.getInt(FIRST_KEY_AT) != 0)) {
      throw malformed();
    }
    PositionDeleteIndex.deserialize(bytes, vector).forEach(this::clear);
  }

  private void clear(long position) {
    if (position >= 0 && position < data.recordCount()) {
      live.clear(Math.toIntExact(position));
    }
  }

  private static JunctionException malformed() {
    return JunctionException.invalid(
        "A deletion vector is longer than its file, or names positions far past the last row.");
  }
}
