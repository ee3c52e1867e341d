package io.junction.service.load;

/**
 * Bounds the size of a Parquet file's row, and of all its values. A few bytes of Parquet can stand
 * for any amount of either.
 */
final class ParquetBudget {
  private static final int MAX_ROW_BYTES = 2_000_000;
  private static final int VALUE_BYTES = 8;

  private final SizeLimit limit;
  private long valueBytes;
  private long row;
  private long rowBytes;

  ParquetBudget(SizeLimit limit) {
    this.limit = limit;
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
}
