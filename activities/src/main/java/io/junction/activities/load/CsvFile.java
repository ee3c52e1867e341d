package io.junction.activities.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.activities.dataset.ColumnNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads CSV with a header, as spreadsheets and people save it. */
final class CsvFile {
  private static final String DELIMITERS = ",;\t|";

  /** How far down the header may be, below a title. */
  private static final int HEAD_ROWS = 50;

  private final ColumnNames names;
  private final @Nullable String nullText;
  private final char delimiter;

  /** The number of the header's record. Zero if none names a column. */
  private final long headerRecord;

  /** The header's cells; empty for one without a name. */
  private final List<Optional<Types.NestedField>> header = new ArrayList<>();

  /** Whether "" is NULL too: a program that quotes the header mostly quotes every cell. */
  private final boolean quotesNull;

  private record Guess(char delimiter, long record, long matches, boolean quoted) {}

  /** Takes the delimiter and the row under which most cells name columns. */
  CsvFile(String head, ColumnNames names, @Nullable String nullText) throws IOException {
    this.names = names;
    this.nullText = nullText;
    Guess best = new Guess(',', 0, 0, false);
    for (char candidate : DELIMITERS.toCharArray()) {
      try (CSVParser parser =
          CSVParser.parse(
              head,
              format(candidate)
                  .setLenientEof(true)
                  .setTrailingData(true)
                  .setMaxRows(HEAD_ROWS)
                  .get())) {
        for (CSVRecord record : parser) {
          long matches = filled(record).filter(cell -> names.find(cell).isPresent()).count();
          if (matches > best.matches()) {
            best =
                new Guess(
                    candidate,
                    record.getRecordNumber(),
                    matches,
                    head.startsWith("\"", (int) record.getCharacterPosition()));
          }
          if (matches > 1 && matches == filled(record).count()) {
            break;
          }
        }
      }
    }
    delimiter = best.delimiter();
    headerRecord = best.record();
    quotesNull = best.quoted() && nullText == null;
  }

  boolean semicolons() {
    return delimiter == ';';
  }

  void read(FileText text, FileRows rows) throws IOException {
    long line = 1;
    try (CSVParser parser = CSVParser.parse(text, format(delimiter).get())) {
      long widestTitle = 0;
      for (CSVRecord record : parser) {
        long filled = header.isEmpty() ? filled(record).count() : 0;
        if (!header.isEmpty()) {
          if (!isBlank(record) || (header.size() == 1 && "".equals(record.get(0)))) {
            rows.row(line, cells(record, line));
          }
        } else if (record.getRecordNumber() == headerRecord) {
          if (widestTitle >= filled) {
            throw BadValue.at(
                line,
                "this looks like the header, and there are rows above it. Move it to the top.");
          }
          readHeader(record, line, rows);
        } else if (filled > 0 && headerRecord == 0) {
          throw BadValue.at(
              line,
              "the file needs a header that names its columns, separated by commas, semicolons, tabs or bars, and "
                  + names.unknown(filled(record).findFirst().orElseThrow()));
        } else {
          boolean excelHint = line == 1 && filled(record).anyMatch(cell -> cell.startsWith("sep="));
          widestTitle = Math.max(widestTitle, excelHint ? 0 : filled);
        }
        line = parser.getCurrentLineNumber() + 1;
        text.startRow(line);
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw BadValue.at(
            line,
            "a quoted value does not end at a delimiter or the line's end. Close its quote, and double any quote inside it.");
      }
      throw requireNonNull(e.getCause());
    }
  }

  private void readHeader(CSVRecord record, long line, FileRows rows) {
    for (String cell : record) {
      Optional<Types.NestedField> column =
          isBlank(cell)
              ? Optional.empty()
              : Optional.of(
                  names.find(cell).orElseThrow(() -> BadValue.at(line, names.unknown(cell))));
      if (column.isPresent() && header.contains(column)) {
        throw BadValue.at(
            line, "the header names " + BadValue.shown(column.get().name()) + " twice.");
      }
      header.add(column);
      column.ifPresent(rows::column);
    }
  }

  private List<JsonNode> cells(CSVRecord record, long line) {
    List<JsonNode> cells = new ArrayList<>(header.size());
    boolean likeHeader = header.size() > 1;
    for (int i = 0; i < Math.max(header.size(), record.size()); i++) {
      Optional<Types.NestedField> column = i < header.size() ? header.get(i) : Optional.empty();
      String cell = i < record.size() ? record.get(i) : null;
      if (column.isEmpty()) {
        if (!isBlank(cell)) {
          throw BadValue.at(
              line,
              "cell "
                  + (i + 1)
                  + ", "
                  + BadValue.shown(requireNonNull(cell))
                  + ", has no name in the header. Quote a value that holds the delimiter.");
        }
      } else if (i >= record.size()) {
        throw BadValue.at(
            line,
            "the row ends before the column "
                + BadValue.shown(column.get().name())
                + ". Give it a cell for each column, even an empty one.");
      } else {
        likeHeader = likeHeader && cell != null && names.find(cell).equals(column);
        cells.add(value(cell, column.get(), line));
      }
    }
    if (likeHeader) {
      throw BadValue.at(line, "the header is repeated. Remove this line.");
    }
    return cells;
  }

  private JsonNode value(@Nullable String cell, Types.NestedField column, long line) {
    if (cell == null || cell.equals(nullText) || (quotesNull && cell.isEmpty())) {
      return NullNode.getInstance();
    } else if (column.type().isPrimitiveType()) {
      return TextNode.valueOf(cell);
    }
    return cell.isBlank() ? NullNode.getInstance() : JsonLinesFile.cell(cell, column, line);
  }

  private static Stream<String> filled(CSVRecord record) {
    return record.stream().filter(cell -> !isBlank(cell));
  }

  private static boolean isBlank(CSVRecord record) {
    for (String cell : record.values()) {
      if (!isBlank(cell)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBlank(@Nullable String cell) {
    return cell == null || Values.trimmed(cell).isEmpty();
  }

  /** An empty cell is null unless it is quoted. Blank lines stay, to be counted. */
  private static CSVFormat.Builder format(char delimiter) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .setQuoteMode(QuoteMode.ALL_NON_NULL);
  }
}
