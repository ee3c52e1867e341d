package io.junction.service.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.DecimalMark;
import io.junction.contract.FileOptions.Format;
import io.junction.contract.JunctionException;
import io.junction.service.dataset.ColumnNames;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A load's file, unpacked and of a known format.
 *
 * @param newTable whether no table existed to tell its header from its rows
 * @param first takes its first rows, in a dry run
 */
record SourceFile(
    ReceivedFile file,
    Format format,
    FileOptions options,
    SizeLimit limit,
    boolean newTable,
    @Nullable FirstRows first) {
  /** The magic word and the first byte of a page, which no CSV header has. */
  private static final byte[] PARQUET = "PAR1\025".getBytes(US_ASCII);

  static SourceFile open(
      ReceivedFile received, FileOptions options, SizeLimit limit, boolean newTable)
      throws IOException {
    limit.check(received.bytes());
    // Refuses a mistake in the options before a large file is unpacked.
    ColumnMapping.check(options);
    boolean packed = Gzip.matches(received.read(0, 2));
    ReceivedFile file = packed ? Gzip.unpacked(received, limit) : received;
    Format format = options.format() != null ? options.format() : formatOf(file, options);
    if (packed && format == Format.PARQUET) {
      throw JunctionException.invalid(
          "The gzip file holds Parquet, which packs its own pages. Send it without gzip. Nothing was loaded.");
    }
    return new SourceFile(file, format, options, limit, newTable, null);
  }

  private static Format formatOf(ReceivedFile file, FileOptions options) throws IOException {
    if (Arrays.equals(file.read(0, PARQUET.length), PARQUET)) {
      return Format.PARQUET;
    }
    String start = FileText.head(file, FileText.charset(options.encoding())).stripLeading();
    return start.startsWith("{") || start.startsWith("[") ? Format.JSONL : Format.CSV;
  }

  SourceFile with(FileOptions settled) {
    return new SourceFile(file, format, settled, limit, newTable, first);
  }

  SourceFile sampledBy(@Nullable FirstRows sample) {
    return new SourceFile(file, format, options, limit, newTable, sample);
  }

  /** Its size as text. That of a Parquet file shows only as it is read, and may reach the limit. */
  long maxUnpackedBytes() {
    return format == Format.PARQUET ? limit.bytes() : file.bytes();
  }

  /** As {@link TypedFile#read}. */
  List<Types.NestedField> readAs(Schema table, List<Types.NestedField> key, RowSink sink)
      throws IOException {
    return first == null
        ? TypedFile.read(this, table, key, sink)
        : first.read(this, table, key, sink);
  }

  /**
   * Hands over its columns and rows.
   *
   * @param table the names by which a CSV file's header is found, unless the table is new
   * @return the decimal mark of most files of this kind, if they agree
   */
  @Nullable DecimalMark read(ColumnNames table, FileRows rows) throws IOException {
    ColumnMapping mapping = new ColumnMapping(options);
    if (format == Format.PARQUET) {
      new ParquetFile(file, mapping, limit).read(rows);
      return DecimalMark.POINT;
    }
    Charset charset = FileText.charset(options.encoding());
    if (format == Format.JSONL) {
      try (FileText text = new FileText(file, charset)) {
        JsonLinesFile.read(text, mapping, rows);
      }
      return DecimalMark.POINT;
    }
    String head = FileText.head(file, charset);
    CsvLayout layout =
        newTable || mapping.usesPositions()
            ? CsvShapes.layout(head, options, mapping)
            : CsvLayout.byNames(
                head, options, cell -> mapping.mentions(cell) || table.find(cell).isPresent());
    CsvFile csv = new CsvFile(layout, mapping, table);
    csv.read(() -> new FileText(file, charset), rows);
    return csv.usualDecimalMark();
  }
}
