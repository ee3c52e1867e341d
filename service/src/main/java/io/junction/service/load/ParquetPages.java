package io.junction.service.load;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.junction.contract.JunctionException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** One column of one row group, a page at a time. All memory is asked of the budget first. */
final class ParquetPages implements PageReader {
  private static final int HEADER_BUFFER_BYTES = 512;

  private final ReceivedFile file;
  private final ColumnDescriptor column;
  private final ColumnMetaData chunk;
  private final ParquetBudget budget;
  private final @Nullable DictionaryPage dictionary;
  private long position;

  /** The memory of the current data page. */
  private long held;

  ParquetPages(
      ReceivedFile file, ColumnDescriptor column, ColumnMetaData chunk, ParquetBudget budget)
      throws IOException {
    this.file = file;
    this.column = column;
    this.chunk = chunk;
    this.budget = budget;
    long first = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    position = first > 0 && first < data ? first : data;
    dictionary = dictionary();
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getNum_values();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    return dictionary;
  }

  private @Nullable DictionaryPage dictionary() throws IOException {
    long start = position;
    PageHeader header = header();
    if (header.getType() != PageType.DICTIONARY_PAGE) {
      position = start;
      return null;
    }
    DictionaryPageHeader entries = header.getDictionary_page_header();
    budget.hold(ParquetRuns.dictionaryBytes(column, entries.getNum_values()));
    byte[] bytes = body(header, 0, chunk.getCodec());
    // It stays until the row group ends.
    held = 0;
    return new DictionaryPage(
        BytesInput.from(bytes), entries.getNum_values(), encoding(entries.getEncoding()));
  }

  @Override
  public DataPage readPage() {
    return ParquetFile.decoding(this::nextPage);
  }

  private DataPage nextPage() throws IOException {
    budget.release(held);
    held = 0;
    while (true) {
      PageHeader header = header();
      if (header.getType() == PageType.DATA_PAGE
          && header.getData_page_header().getNum_values() > 0) {
        return firstVersion(header, header.getData_page_header());
      } else if (header.getType() == PageType.DATA_PAGE_V2
          && header.getData_page_header_v2().getNum_values() > 0) {
        return secondVersion(header, header.getData_page_header_v2());
      }
      position += header.getCompressed_page_size();
    }
  }

  private DataPage firstVersion(PageHeader header, DataPageHeader page) throws IOException {
    byte[] bytes = body(header, 0, chunk.getCodec());
    new ParquetRuns(column, page.getNum_values(), this::hold).measure(page, bytes);
    // A column without levels has none in its pages, whatever encoding the header names.
    return new DataPageV1(
        BytesInput.from(bytes),
        page.getNum_values(),
        bytes.length,
        null,
        column.getMaxRepetitionLevel() == 0
            ? Encoding.RLE
            : encoding(page.getRepetition_level_encoding()),
        column.getMaxDefinitionLevel() == 0
            ? Encoding.RLE
            : encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  private DataPage secondVersion(PageHeader header, DataPageHeaderV2 page) throws IOException {
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = Math.addExact(repetitions, page.getDefinition_levels_byte_length());
    byte[] bytes =
        body(
            header,
            levels,
            page.isIs_compressed() ? chunk.getCodec() : CompressionCodec.UNCOMPRESSED);
    new ParquetRuns(column, page.getNum_values(), this::hold).measure(page, bytes);
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(bytes, 0, repetitions),
        BytesInput.from(bytes, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        BytesInput.from(bytes, levels, bytes.length - levels),
        null);
  }

  private PageHeader header() throws IOException {
    try (BoundedInputStream in =
        BoundedInputStream.builder()
            .setInputStream(new BufferedInputStream(file.from(position), HEADER_BUFFER_BYTES))
            .get()) {
      PageHeader header = ParquetHeaders.page(in);
      if (header.getCompressed_page_size() < 0 || header.getUncompressed_page_size() < 0) {
        throw new IOException("A page has fewer than no bytes");
      }
      position += in.getCount();
      budget.countPage(in.getCount());
      return header;
    }
  }

  /** Unpacks the page whose header was just read. So many bytes at its start are not packed. */
  private byte[] body(PageHeader header, int plain, CompressionCodec codec) throws IOException {
    int storedSize = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    budget.countPage(Math.max(size, storedSize));
    hold(size);
    // It is read in parts, which are then joined.
    budget.hold(2L * storedSize);
    byte[] stored = file.read(position, storedSize);
    position += storedSize;
    if (stored.length != storedSize || (header.isSetCrc() && header.getCrc() != crc(stored))) {
      throw new IOException("A page is cut short, or its checksum is wrong");
    }
    byte[] bytes = new byte[size];
    System.arraycopy(stored, 0, bytes, 0, plain);
    if (size > plain && unpack(codec, stored, bytes, plain) != size - plain) {
      throw new IOException("A page has another size than its header says");
    }
    budget.release(2L * storedSize);
    return bytes;
  }

  private void hold(long bytes) {
    budget.hold(bytes);
    held += bytes;
  }

  /** Returns how many bytes came out. None of the codecs writes past the end of the buffer. */
  private static long unpack(CompressionCodec codec, byte[] from, byte[] to, int start)
      throws IOException {
    int length = from.length - start;
    int room = to.length - start;
    return switch (codec) {
      case UNCOMPRESSED -> {
        System.arraycopy(from, start, to, start, length);
        yield length;
      }
      case SNAPPY -> new SnappyDecompressor().decompress(from, start, length, to, start, room);
      case LZ4_RAW -> new Lz4Decompressor().decompress(from, start, length, to, start, room);
      case ZSTD -> Zstd.decompressByteArray(to, start, room, from, start, length);
      case GZIP -> {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(from, start, length))) {
          int count = in.readNBytes(to, start, room);
          yield in.read() < 0 ? count : -1;
        }
      }
      default ->
          throw JunctionException.invalid(
              "The Parquet file is packed with %s. Write it with Snappy, Zstandard, gzip or LZ4_RAW. Nothing was loaded."
                  .formatted(codec));
    };
  }

  private static int crc(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stated) {
    return Encoding.valueOf(stated.name());
  }
}
