package io.junction.commit.changes;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.storage.ParquetFooter;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Estimates the heap that Iceberg's reader needs for a data file. */
final class ReadMemory {
  private static final long SMALL_CHUNK = 1 << 20;
  private static final long BYTES_PER_VALUE = 48;

  /** A value is there decompressed, decoded, and on its way out. */
  private static final int COPIES = 3;

  private ReadMemory() {}

  static long of(ContentFile<?> file, InputFile input) throws IOException {
    return switch (file.format()) {
      case PARQUET -> ofParquet(input, file.fileSizeInBytes());
      case ORC -> largestStripe(file);
      default -> 0;
    };
  }

  private static long largestStripe(ContentFile<?> file) {
    long largest = 0;
    long start = 0;
    for (long offset : requireNonNullElse(file.splitOffsets(), List.<Long>of())) {
      largest = Math.max(largest, offset - start);
      start = offset;
    }
    return Math.max(largest, file.fileSizeInBytes() - start);
  }

  private static long ofParquet(InputFile input, long length) throws IOException {
    try (SeekableInputStream in = input.newStream()) {
      long most = 0;
      for (RowGroup group : ParquetFooter.read(in, length).getRow_groups()) {
        most = Math.max(most, ofGroup(in, group));
      }
      return most;
    }
  }

  /** The reader holds the group compressed, a page of each column, and a row. */
  private static long ofGroup(SeekableInputStream in, RowGroup group) throws IOException {
    long held = 0;
    long largestPage = 0;
    for (ColumnChunk chunk : group.getColumns()) {
      ColumnMetaData column = chunk.getMeta_data();
      long page = largestPage(in, column);
      long decoded =
          BYTES_PER_VALUE * column.getNum_values()
              + (column.isSetSize_statistics()
                  ? column.getSize_statistics().getUnencoded_byte_array_data_bytes()
                  : 0);
      held += column.getTotal_compressed_size() + page + decoded / Math.max(1, group.getNum_rows());
      largestPage = Math.max(largestPage, page);
    }
    return held + (COPIES - 1) * largestPage;
  }

  private static long largestPage(SeekableInputStream in, ColumnMetaData column)
      throws IOException {
    if (column.getTotal_uncompressed_size() <= SMALL_CHUNK) {
      return column.getTotal_uncompressed_size();
    }
    long dictionary = column.getDictionary_page_offset();
    long start = dictionary > 0 ? dictionary : column.getData_page_offset();
    long largest = 0;
    for (long at = start; at < start + column.getTotal_compressed_size(); ) {
      ReadBudget.stopIfInterrupted();
      in.seek(at);
      PageHeader page = Util.readPageHeader(in);
      largest = Math.max(largest, page.getUncompressed_page_size());
      at = in.getPos() + Math.max(0, page.getCompressed_page_size());
    }
    return largest;
  }
}
