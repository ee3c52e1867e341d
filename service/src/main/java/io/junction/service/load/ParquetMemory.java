package io.junction.service.load;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IORunnable;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.SeekableInputStream;

/**
 * The heap that Parquet's reader needs for one file: a row group as it is stored, and the
 * dictionary and one page of each column unpacked. The pages' headers tell that beforehand.
 */
final class ParquetMemory {
  /** Holds a row group of 128 MiB, which is what Spark writes. */
  private static final int MAX_BYTES = 192 << 20;

  /** In bytes, for all files, since they share the process's heap. */
  private static final Semaphore SHARED = new Semaphore(MAX_BYTES);

  /** The objects for a page of the row group, and for a dictionary's entry of text or bytes. */
  private static final int BYTES_PER_PAGE = 512;

  private static final int BYTES_PER_ENTRY = 48;

  private final ReceivedFile file;
  private final SizeLimit limit;
  private long unpacked;
  private long needed;

  ParquetMemory(ReceivedFile file, SizeLimit limit) {
    this.file = file;
    this.limit = limit;
  }

  /** Takes in the chunks that are read of one row group. */
  void add(List<ColumnChunkMetaData> group, SeekableInputStream in) throws IOException {
    long bytes = 0;
    for (ColumnChunkMetaData chunk : group) {
      bytes = Math.addExact(bytes, measure(chunk, in));
    }
    needed = Math.max(needed, bytes);
    if (needed > MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "A row group of the Parquet file takes over %s MiB to read. Write it with smaller row groups, or skip columns with the option columns."
              .formatted(MAX_BYTES >> 20));
    }
  }

  private long measure(ColumnChunkMetaData chunk, SeekableInputStream in) throws IOException {
    boolean numbers = chunk.getPrimitiveType().getPrimitiveTypeName().javaType.isPrimitive();
    long held = chunk.getTotalSize();
    long largestPage = 0;
    long end = chunk.getStartingPos() + chunk.getTotalSize();
    long at = chunk.getStartingPos();
    while (at < end) {
      in.seek(at);
      PageHeader page = Util.readPageHeader(in);
      long size = Integer.toUnsignedLong(page.getUncompressed_page_size());
      unpacked += size + in.getPos() - at;
      limit.checkUnpacked(unpacked);
      at = in.getPos() + Integer.toUnsignedLong(page.getCompressed_page_size());
      held += BYTES_PER_PAGE;
      if (page.isSetDictionary_page_header()) {
        long entries = Integer.toUnsignedLong(page.getDictionary_page_header().getNum_values());
        held += size + entries * (numbers ? Long.BYTES : BYTES_PER_ENTRY);
      } else {
        largestPage = Math.max(largestPage, size);
      }
    }
    if (at != end) {
      throw new IOException("A column's pages do not end with its chunk");
    }
    return held + largestPage;
  }

  /** Waits for the memory of the largest row group. */
  void holding(IORunnable reading) throws IOException {
    ReadingSlots.await(SHARED, (int) needed, file);
    try {
      reading.run();
    } finally {
      SHARED.release((int) needed);
    }
  }
}
