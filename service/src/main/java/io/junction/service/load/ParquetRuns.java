package io.junction.service.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;

/**
 * Measures the memory that decoding one page takes. Parquet's decoders size their arrays by counts
 * inside the page, so one damaged byte could ask for gigabytes.
 */
final class ParquetRuns {
  /** A dictionary's entry of text or bytes is an object. */
  private static final int OBJECT_BYTES = 48;

  private final ColumnDescriptor column;
  private final int values;
  private final LongConsumer hold;

  /** The consumer is told of each amount, and throws if it is too much. */
  ParquetRuns(ColumnDescriptor column, int values, LongConsumer hold) {
    this.column = column;
    this.values = values;
    this.hold = hold;
  }

  static long dictionaryBytes(ColumnDescriptor column, int entries) {
    boolean number = column.getPrimitiveType().getPrimitiveTypeName().javaType.isPrimitive();
    return Integer.toUnsignedLong(entries) * (number ? Long.BYTES : OBJECT_BYTES);
  }

  void measure(DataPageHeader header, byte[] page) throws IOException {
    ByteBufferInputStream in = ByteBufferInputStream.wrap(ByteBuffer.wrap(page));
    levels(in, header.getRepetition_level_encoding(), column.getMaxRepetitionLevel());
    levels(in, header.getDefinition_level_encoding(), column.getMaxDefinitionLevel());
    data(in, header.getEncoding());
  }

  void measure(DataPageHeaderV2 header, byte[] page) throws IOException {
    ByteBufferInputStream in = ByteBufferInputStream.wrap(ByteBuffer.wrap(page));
    runs(
        next(in, header.getRepetition_levels_byte_length()),
        BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel()));
    runs(
        next(in, header.getDefinition_levels_byte_length()),
        BytesUtils.getWidthFromMaxInt(column.getMaxDefinitionLevel()));
    data(in, header.getEncoding());
  }

  private void levels(ByteBufferInputStream in, Encoding encoding, int maxLevel)
      throws IOException {
    if (maxLevel == 0) {
      return;
    }
    int width = BytesUtils.getWidthFromMaxInt(maxLevel);
    switch (encoding) {
      case RLE -> runs(next(in, BytesUtils.readIntLittleEndian(in)), width);
      case BIT_PACKED -> in.skipFully(((long) values * width + 7) / 8);
      default -> throw new IOException("Levels are not encoded as " + encoding);
    }
  }

  private void data(ByteBufferInputStream in, Encoding encoding) throws IOException {
    if (in.available() == 0) {
      return;
    }
    switch (encoding) {
      case PLAIN -> {}
      case BYTE_STREAM_SPLIT -> hold.accept(in.available());
      case PLAIN_DICTIONARY, RLE_DICTIONARY -> runs(in, in.read());
      case RLE -> runs(next(in, BytesUtils.readIntLittleEndian(in)), 1);
      case DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY -> deltas(in);
      case DELTA_BYTE_ARRAY -> prefixed(in.slice(in.available()));
      default -> throw new IOException("Values are not encoded as " + encoding);
    }
  }

  /** Runs of one value take nothing. A packed run is decoded whole, to an int for each value. */
  private void runs(ByteBufferInputStream in, int width) throws IOException {
    long largest = 0;
    long seen = 0;
    while (seen < values && in.available() > 0) {
      int header = BytesUtils.readUnsignedVarInt(in);
      long count = Integer.toUnsignedLong(header) >>> 1;
      boolean packed = (header & 1) == 1;
      if (packed) {
        largest = Math.max(largest, count * (8 * Integer.BYTES + width));
      }
      seen += packed ? count * 8 : count;
      in.skipFully(Math.min(packed ? count * width : (width + 7) / 8, in.available()));
    }
    hold.accept(largest);
  }

  /** All are decoded at once, to a long each. Returns their number. */
  private long deltas(ByteBufferInputStream in) throws IOException {
    long block = Integer.toUnsignedLong(BytesUtils.readUnsignedVarInt(in));
    long parts = Integer.toUnsignedLong(BytesUtils.readUnsignedVarInt(in));
    long count = Integer.toUnsignedLong(BytesUtils.readUnsignedVarInt(in));
    hold.accept((count + block + parts) * Long.BYTES);
    return count;
  }

  /** Each value is the start of the one before and a rest. The lengths of both come first. */
  private void prefixed(ByteBuffer data) throws IOException {
    long count = deltas(ByteBufferInputStream.wrap(data.duplicate()));
    ByteBufferInputStream in = ByteBufferInputStream.wrap(data.duplicate());
    DeltaBinaryPackingValuesReader prefixes = new DeltaBinaryPackingValuesReader();
    prefixes.initFromPage(values, in);
    long longest = 0;
    for (long i = 0; i < count; i++) {
      longest = Math.max(longest, Integer.toUnsignedLong(prefixes.readInteger()));
    }
    hold.accept(longest);
    deltas(in);
  }

  private static ByteBufferInputStream next(ByteBufferInputStream in, int length)
      throws IOException {
    return ByteBufferInputStream.wrap(in.slice(length));
  }
}
