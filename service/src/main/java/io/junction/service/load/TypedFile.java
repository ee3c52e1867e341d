package io.junction.service.load;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.service.dataset.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a file as rows of a table, or refuses it with a line and a cause. */
final class TypedFile implements FileRows {
  private final Schema schema;
  private final ColumnNames names;
  private final List<Types.NestedField> key;
  private final DuplicateKeys duplicates;
  private final Values values;
  private final RowSink sink;
  private final List<Types.NestedField> columns = new ArrayList<>();
  private final Map<Integer, Integer> positions = new HashMap<>();
  private long firstLine;
  private int firstWidth;

  private TypedFile(
      Schema schema,
      List<Types.NestedField> key,
      DuplicateKeys duplicates,
      Values values,
      RowSink sink) {
    this.schema = schema;
    this.names = new ColumnNames(schema.asStruct());
    this.key = key;
    this.duplicates = duplicates;
    this.values = values;
    this.sink = sink;
  }

  /**
   * Hands over each row, and returns the file's columns. What was handed over counts only once this
   * returns.
   *
   * @param key empty unless rows must have distinct keys
   */
  static List<Types.NestedField> read(
      SourceFile file, Schema schema, List<Types.NestedField> key, RowSink sink)
      throws IOException {
    Values values = new Values(file.options(), file.format());
    try (DuplicateKeys duplicates = new DuplicateKeys(file.maxUnpackedBytes())) {
      TypedFile rows = new TypedFile(schema, key, duplicates, values, sink);
      values.finish(file.read(rows.names, rows));
      return rows.finish();
    }
  }

  @Override
  public Types.NestedField named(String name, long line) {
    return names
        .find(name)
        .or(() -> names.find(ColumnMapping.shown(name)))
        .orElseThrow(() -> BadValue.at(line, names.unknown(name)));
  }

  @Override
  public int column(Types.NestedField column) {
    return positions.computeIfAbsent(
        column.fieldId(),
        id -> {
          columns.add(column);
          return columns.size() - 1;
        });
  }

  @Override
  public void row(long line, List<JsonNode> cells) {
    if (firstLine == 0) {
      firstLine = line;
      firstWidth = columns.size();
      requireColumns(line);
    } else if (columns.size() > firstWidth) {
      for (Types.NestedField late : columns.subList(firstWidth, columns.size())) {
        checkLeftOut(late, firstLine);
      }
    }
    List<@Nullable Object> typed = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      typed.add(
          cell(i < cells.size() ? cells.get(i) : MissingNode.getInstance(), columns.get(i), line));
    }
    if (!key.isEmpty()) {
      duplicates.add(key.stream().map(column -> keyCell(typed, column, line)).toList(), line);
    }
    sink.add(line, columns, typed);
  }

  private @Nullable Object cell(JsonNode given, Types.NestedField column, long line) {
    if (given.isMissingNode() && !key.contains(column)) {
      checkLeftOut(column, line);
    }
    try {
      return values.read(given.isMissingNode() ? NullNode.getInstance() : given, column, line);
    } catch (BadValue e) {
      String text = given.isContainerNode() ? given.toString() : given.asText();
      if (given.isNull() || text.isEmpty()) {
        throw BadValue.at(
            line,
            "the column " + BadValue.shown(column.name()) + " has no value, and is NOT NULL.");
      }
      boolean nullWord = column.type().typeId() != Type.TypeID.STRING && Values.isNullWord(text);
      String advice =
          nullWord ? " If a CSV file means NULL by it, add the option null=" + text + "." : "";
      throw BadValue.inColumn(line, column.name(), text, e.getMessage() + advice);
    }
  }

  /** A value that some rows leave out is NULL, unless it could as well mean something else. */
  private void checkLeftOut(Types.NestedField column, long line) {
    if (!key.isEmpty() || column.writeDefaultLiteral() != null) {
      throw BadValue.at(
          line,
          "the row leaves out %s, which other rows have. That could mean NULL or %s, so give every row the same fields."
              .formatted(
                  BadValue.shown(column.name()), key.isEmpty() ? "the default" : "no change"));
    }
  }

  private String keyCell(List<@Nullable Object> typed, Types.NestedField column, long line) {
    Object cell = typed.get(column(column));
    if (cell == null) {
      throw BadValue.at(
          line,
          "the key column %s has no value, so the row can match none."
              .formatted(BadValue.shown(column.name())));
    }
    return CellTexts.of(cell, column.type());
  }

  private void requireColumns(long line) {
    for (Types.NestedField column : schema.columns()) {
      boolean needed =
          key.contains(column) || (column.isRequired() && column.writeDefaultLiteral() == null);
      if (needed && !positions.containsKey(column.fieldId())) {
        throw BadValue.at(
            line,
            "there is no column "
                + BadValue.shown(column.name())
                + ", which is "
                + (key.contains(column) ? "part of the key." : "NOT NULL."));
      }
    }
  }

  private List<Types.NestedField> finish() throws IOException {
    if (columns.isEmpty()) {
      throw JunctionException.invalid(
          "The file is empty. To load no rows, send a CSV header alone.");
    }
    requireColumns(1);
    List<DuplicateKeys.Pair> pairs = duplicates.find();
    if (!pairs.isEmpty()) {
      throw BadValue.at(
          pairs.get(0).again(),
          "the key ("
              + Text.oneLine(key.stream().map(Types.NestedField::name).collect(joining(", ")))
              + ") is repeated: "
              + pairs.stream()
                  .map(pair -> "line " + pair.again() + " has that of line " + pair.first())
                  .collect(joining(", "))
              + ". Keep one row for each key.");
    }
    return List.copyOf(columns);
  }
}
