package io.junction.service.load;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.util.concurrent.Semaphore;

/**
 * Bounds one reading of a Parquet file: the memory of its pages, the size of a row, and all that it
 * unpacks to. A few bytes of Parquet can stand for any amount of each.
 */
final class ParquetBudget implements AutoCloseable {
  private static final int MAX_PAGE_MEMORY = 96 << 20;
  private static final int MAX_ROW_BYTES = 2_000_000;
  private static final int VALUE_BYTES = 8;

  /** In bytes, for all files, since they share the process's heap. */
  private static final Semaphore SHARED_MEMORY = new Semaphore(128 << 20);

  private final SizeLimit limit;
  private int held;
  private long pageBytes;
  private long valueBytes;
  private long row;
  private long rowBytes;

  ParquetBudget(SizeLimit limit) {
    this.limit = limit;
  }

  /** Called before so much memory is allocated. */
  void hold(long bytes) {
    if (bytes > MAX_PAGE_MEMORY - held) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "One page and the dictionary of each column of the Parquet file take over 96 MiB together. Write it with smaller row groups or pages, or skip columns with the option columns.");
    } else if (!SHARED_MEMORY.tryAcquire((int) bytes)) {
      throw ReadingSlots.busy();
    }
    held += (int) bytes;
  }

  void release(long bytes) {
    SHARED_MEMORY.release((int) bytes);
    held -= (int) bytes;
  }

  void releasePages() {
    release(held);
  }

  /** Called before a page is unpacked, which is work even if it has no values. */
  void countPage(long bytes) {
    pageBytes += bytes;
    limit.checkUnpacked(pageBytes);
  }

  /** Returns its number. */
  long startRow() {
    rowBytes = 0;
    row++;
    return row;
  }

  long row() {
    return row;
  }

  /** The fields of a row or of a nested value, which take memory even if they are NULL. */
  void countFields(int fields) {
    count(fields, (long) fields * VALUE_BYTES);
  }

  /** Called before a value is copied. The length is that of text or bytes, and else zero. */
  void countValue(int length) {
    long bytes = VALUE_BYTES + Integer.toUnsignedLong(length);
    count(bytes, bytes);
  }

  private void count(long inFile, long inRow) {
    valueBytes += inFile;
    rowBytes += inRow;
    if (rowBytes > MAX_ROW_BYTES) {
      throw BadValue.at(row, "the row is over 2 million bytes long once it is unpacked.");
    }
    limit.checkUnpacked(valueBytes);
  }

  @Override
  public void close() {
    releasePages();
  }
}
