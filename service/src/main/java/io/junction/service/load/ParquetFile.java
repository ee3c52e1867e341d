package io.junction.service.load;

import static org.apache.parquet.hadoop.metadata.CompressionCodecName.GZIP;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.LZ4_RAW;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.SNAPPY;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.UNCOMPRESSED;
import static org.apache.parquet.hadoop.metadata.CompressionCodecName.ZSTD;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.types.Types;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Reads a Parquet file's rows as JSON, so that they pass the same checks as any other file's. A
 * row's number stands for its line.
 */
final class ParquetFile {
  private static final int MAX_FOOTER_BYTES = 4 << 20;

  /** The JDK keeps a native buffer of this size for each thread that has read one. */
  private static final int BUFFER_BYTES = 256 << 10;

  private static final Set<CompressionCodecName> CODECS =
      Set.of(UNCOMPRESSED, SNAPPY, ZSTD, GZIP, LZ4_RAW);

  private final ParquetInput input;
  private final SizeLimit limit;
  private final ParquetReadOptions options =
      ParquetReadOptions.builder(
              new PlainParquetConfiguration(
                  Map.of("parquet.thrift.string.size.limit", String.valueOf(MAX_FOOTER_BYTES))))
          .usePageChecksumVerification()
          .withMaxAllocationInBytes(BUFFER_BYTES)
          .build();
  private final ParquetMetadata footer;

  /** The columns that are not skipped, and the names under which they are loaded. */
  private final MessageType kept;

  private final List<String> names = new ArrayList<>();
  private final ParquetBudget budget;
  private final ParquetRows records;

  ParquetFile(ReceivedFile file, ColumnMapping mapping, SizeLimit limit) {
    this.input = new ParquetInput(file);
    this.limit = limit;
    footer = decoding(this::readFooter);
    MessageType all = footer.getFileMetaData().getSchema();
    mapping.requireWidth(all.getFieldCount());
    List<Type> fields = new ArrayList<>();
    List<Optional<String>> loaded =
        mapping.namesOf(all.getFields().stream().map(Type::getName).toList());
    for (int i = 0; i < all.getFieldCount(); i++) {
      String name = loaded.get(i).orElse(null);
      if (name != null) {
        names.add(name);
        fields.add(all.getType(i));
      }
    }
    mapping.requireAllUsed();
    if (fields.isEmpty()) {
      throw JunctionException.invalid("The Parquet file has no columns. Nothing was loaded.");
    }
    kept = new MessageType(all.getName(), fields);
    Set<ColumnDescriptor> seen = new HashSet<>();
    for (ColumnDescriptor column : decoding(all::getColumns)) {
      if (!seen.add(column)) {
        throw JunctionException.invalid(
            "The Parquet file has the column %s twice. Nothing was loaded."
                .formatted(BadValue.shown(String.join(".", column.getPath()))));
      }
    }
    budget = new ParquetBudget(limit);
    records = new ParquetRows(kept, budget);
  }

  /** The file ends with the footer's length and a magic word, of four bytes each. */
  private ParquetMetadata readFooter() throws IOException {
    try (SeekableInputStream in = input.newStream()) {
      in.seek(input.getLength() - 2 * Integer.BYTES);
      int length = BytesUtils.readIntLittleEndian(in);
      if (length > MAX_FOOTER_BYTES && length < input.getLength()) {
        throw new JunctionException(
            ErrorCode.TOO_LARGE,
            "The Parquet file is cut short, or its footer is over 4 MiB. Write it with fewer row groups, or split it.");
      }
      return ParquetFileReader.readFooter(input, options, in);
    }
  }

  /** Those of a new table. */
  List<Types.NestedField> columns() {
    List<Types.NestedField> fields = records.fields();
    List<Types.NestedField> columns = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      columns.add(NewColumns.field(NewColumns.name(names.get(i)), fields.get(i).type()));
    }
    return columns;
  }

  void read(FileRows rows) throws IOException {
    List<Types.NestedField> columns = new ArrayList<>();
    for (String name : names) {
      Types.NestedField column = rows.named(name, 1);
      if (rows.column(column) != columns.size()) {
        throw BadValue.at(1, "the file names " + BadValue.shown(column.name()) + " twice.");
      }
      columns.add(column);
    }
    decoding(this::measure).holding(() -> readGroups(columns, rows));
  }

  private void readGroups(List<Types.NestedField> columns, FileRows rows) throws IOException {
    try (ParquetFileReader file =
        ParquetFileReader.open(input, footer, options, input.newStream())) {
      file.setRequestedSchema(kept);
      for (int i = 0; i < footer.getBlocks().size(); i++) {
        if (footer.getBlocks().get(i).getRowCount() > 0) {
          int group = i;
          readGroup(decoding(() -> file.readRowGroup(group)), columns, rows);
        }
      }
    }
  }

  /** A method of its own, so that no variable holds a row group while the next is read. */
  private void readGroup(PageReadStore pages, List<Types.NestedField> columns, FileRows rows) {
    ColumnIOFactory assembly = new ColumnIOFactory(footer.getFileMetaData().getCreatedBy());
    RecordReader<List<JsonNode>> reader =
        decoding(() -> assembly.getColumnIO(kept).getRecordReader(pages, records));
    for (long i = 0; i < pages.getRowCount(); i++) {
      long line = budget.startRow();
      rows.row(line, withJsonParsed(decoding(reader::read), columns, line));
    }
  }

  /** Refuses what the footer and the pages' headers show to be too large, before any row. */
  private ParquetMemory measure() throws IOException {
    ParquetMemory memory = new ParquetMemory(input.file(), limit);
    long cells = 0;
    try (SeekableInputStream in = input.newStream()) {
      for (BlockMetaData group : footer.getBlocks()) {
        if (group.getRowCount() != 0) {
          cells = Math.addExact(cells, Math.multiplyExact(group.getRowCount(), names.size()));
          memory.add(keptChunks(group), in);
        }
      }
    }
    limit.checkUnpacked(cells);
    return memory;
  }

  private List<ColumnChunkMetaData> keptChunks(BlockMetaData group) throws IOException {
    List<ColumnChunkMetaData> chunks = new ArrayList<>();
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      String[] path = chunk.getPath().toArray();
      if (!kept.containsPath(path)) {
        continue;
      }
      // The reader goes by the group's count, so a damaged one would drop rows.
      if (group.getRowCount() < 0
          || (kept.getMaxRepetitionLevel(path) == 0
              && chunk.getValueCount() != group.getRowCount())) {
        throw new IOException("A column's chunk does not fit its row group");
      } else if (!CODECS.contains(chunk.getCodec())) {
        throw JunctionException.invalid(
            "The Parquet file is packed with %s. Write it with Snappy, Zstandard, gzip or LZ4_RAW. Nothing was loaded."
                .formatted(chunk.getCodec()));
      }
      chunks.add(chunk);
    }
    return chunks;
  }

  /** Text that is marked as JSON goes into a variant or a nested column as what it spells. */
  private List<JsonNode> withJsonParsed(
      List<JsonNode> cells, List<Types.NestedField> columns, long line) {
    for (int i = 0; i < cells.size(); i++) {
      if (cells.get(i).isTextual()
          && !columns.get(i).type().isPrimitiveType()
          && kept.getType(i).getLogicalTypeAnnotation()
              instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation) {
        cells.set(i, JsonLinesFile.cell(cells.get(i).textValue(), columns.get(i), line));
      }
    }
    return cells;
  }

  /**
   * The library has no exception of its own for a damaged file. It recurses as deep as the file
   * says, and sizes arrays by counts inside a page, which no header shows.
   */
  private static <T> T decoding(IOSupplier<T> step) {
    try {
      return step.get();
    } catch (JunctionException e) {
      throw e;
    } catch (OutOfMemoryError e) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "A page of the Parquet file asks for more memory than the worker has, so it may be damaged. Write it again, with smaller pages.",
          e);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The file is not Parquet, or it is damaged, cut short or encrypted. Write it again. Nothing was loaded.",
          e);
    }
  }
}
