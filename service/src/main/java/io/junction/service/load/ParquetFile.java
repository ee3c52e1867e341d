package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Reads a Parquet file's rows as JSON, so that they pass the same checks as any other file's. A
 * row's number stands for its line.
 *
 * <p>Parquet's own file reader holds a whole row group, and allocates whatever size a file claims.
 * Here it only decodes the pages that {@link ParquetPages} has measured.
 */
final class ParquetFile {
  /** Skipped ones too. Their paths take memory by the square of this. */
  private static final int MAX_SCHEMA_ELEMENTS = 4000;

  private final ReceivedFile file;
  private final SizeLimit limit;
  private final FileMetaData footer;

  /** The columns that are not skipped, and the names under which they are loaded. */
  private final MessageType kept;

  private final List<String> names = new ArrayList<>();

  /** Where a row group has the chunk of each column. */
  private final Map<ColumnDescriptor, Integer> positions = new HashMap<>();

  ParquetFile(ReceivedFile file, ColumnMapping mapping, SizeLimit limit) {
    this.file = file;
    this.limit = limit;
    FileMetaData stated = decoding(() -> ParquetHeaders.footer(file));
    footer = stated;
    MessageType all = decoding(() -> schemaOf(stated));
    mapping.requireWidth(all.getFieldCount());
    List<Type> fields = new ArrayList<>();
    for (int i = 0; i < all.getFieldCount(); i++) {
      String name = mapping.nameOf(i, all.getFieldName(i)).orElse(null);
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
    for (ColumnDescriptor column : decoding(all::getColumns)) {
      if (positions.put(column, positions.size()) != null) {
        throw JunctionException.invalid(
            "The Parquet file has the column %s twice. Nothing was loaded."
                .formatted(BadValue.shown(String.join(".", column.getPath()))));
      }
    }
  }

  private static MessageType schemaOf(FileMetaData footer) throws IOException {
    if (footer.getSchema().size() > MAX_SCHEMA_ELEMENTS) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The Parquet file has over %s fields. Write it with fewer."
              .formatted(MAX_SCHEMA_ELEMENTS));
    }
    FileMetaData schemaAlone =
        new FileMetaData(footer.getVersion(), footer.getSchema(), 0, List.of());
    return new ParquetMetadataConverter()
        .fromParquetMetadata(schemaAlone)
        .getFileMetaData()
        .getSchema();
  }

  /** Those of a new table. */
  List<Types.NestedField> columns() {
    try (ParquetBudget budget = new ParquetBudget(limit)) {
      List<Types.NestedField> fields = new ParquetRows(kept, budget).fields();
      List<Types.NestedField> columns = new ArrayList<>();
      for (int i = 0; i < fields.size(); i++) {
        columns.add(NewColumns.field(NewColumns.name(names.get(i)), fields.get(i).type()));
      }
      return columns;
    }
  }

  void read(FileRows rows) {
    List<Types.NestedField> columns = new ArrayList<>();
    for (String name : names) {
      Types.NestedField column = rows.named(name, 1);
      if (rows.column(column) != columns.size()) {
        throw BadValue.at(1, "the file names " + BadValue.shown(column.name()) + " twice.");
      }
      columns.add(column);
    }
    try (ParquetBudget budget = new ParquetBudget(limit)) {
      ParquetRows records = new ParquetRows(kept, budget);
      limit.checkUnpacked(decoding(this::statedBytes));
      MessageColumnIO assembly =
          decoding(() -> new ColumnIOFactory(footer.getCreated_by()).getColumnIO(kept));
      for (RowGroup group : footer.getRow_groups()) {
        if (group.getNum_rows() > 0) {
          budget.releasePages();
          RecordReader<List<JsonNode>> reader =
              decoding(() -> assembly.getRecordReader(pagesOf(group, budget), records));
          for (long i = 0; i < group.getNum_rows(); i++) {
            long line = budget.startRow();
            rows.row(line, withJsonParsed(decoding(reader::read), columns, line));
          }
        }
      }
    }
  }

  /** The least that the file unpacks to if its footer is true, which refuses most at once. */
  private long statedBytes() throws IOException {
    List<ColumnDescriptor> columns = kept.getColumns();
    long cells = 0;
    long pages = 0;
    for (RowGroup group : footer.getRow_groups()) {
      if (group.getNum_rows() < 0) {
        throw new IOException("A row group has fewer than no rows");
      }
      cells = Math.addExact(cells, Math.multiplyExact(group.getNum_rows(), names.size()));
      for (int i = 0; i < columns.size() && group.getNum_rows() > 0; i++) {
        pages += chunkOf(group, columns.get(i)).getTotal_uncompressed_size();
      }
    }
    return Math.max(cells, pages);
  }

  private ColumnMetaData chunkOf(RowGroup group, ColumnDescriptor column) throws IOException {
    ColumnMetaData chunk =
        group.getColumns().get(positions.getOrDefault(column, -1)).getMeta_data();
    if (chunk == null
        || !chunk.getPath_in_schema().equals(List.of(column.getPath()))
        || (column.getMaxRepetitionLevel() == 0 && chunk.getNum_values() != group.getNum_rows())) {
      throw new IOException("A column's chunk does not fit its row group");
    }
    return chunk;
  }

  private PageReadStore pagesOf(RowGroup group, ParquetBudget budget) {
    return new PageReadStore() {
      @Override
      public PageReader getPageReader(ColumnDescriptor column) {
        return decoding(() -> new ParquetPages(file, column, chunkOf(group, column), budget));
      }

      @Override
      public long getRowCount() {
        return group.getNum_rows();
      }
    };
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
   * The library has no exception of its own for a damaged file, and recurses as deep as it says.
   */
  static <T> T decoding(IOSupplier<T> step) {
    try {
      return step.get();
    } catch (JunctionException e) {
      throw e;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The file is not Parquet, or it is damaged, cut short or encrypted. Write it again. Nothing was loaded.",
          e);
    }
  }
}
