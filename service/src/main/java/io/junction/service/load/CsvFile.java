package io.junction.service.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.contract.FileOptions.DecimalMark;
import io.junction.contract.JunctionException;
import io.junction.service.dataset.ColumnNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads CSV with a header, as spreadsheets and people save it. */
final class CsvFile {
  private final ColumnMapping mapping;
  private final ColumnNames names;
  private final @Nullable String nullText;
  private final CsvDialect dialect;
  private final Backslashes backslashes;
  private final long headerRecord;
  private final boolean quotedHeader;
  private final List<Heading> header = new ArrayList<>();

  /** Whether enough cells have a name that a row which repeats them is no coincidence. */
  private boolean showsRepeats;

  /**
   * One of the header's cells.
   *
   * @param column null if it has no name, or is skipped
   */
  private record Heading(String text, Types.@Nullable NestedField column, boolean skipped) {
    boolean hasCells() {
      return column != null || skipped;
    }
  }

  CsvFile(CsvLayout layout, ColumnMapping mapping, ColumnNames names) {
    this.mapping = mapping;
    this.names = names;
    dialect = layout.dialect();
    nullText = dialect.options().nullText();
    backslashes = new Backslashes(dialect);
    headerRecord = layout.headerRecord();
    quotedHeader = layout.quotedHeader();
  }

  /** That of the places where files are separated like this one, if they agree. */
  @Nullable DecimalMark usualDecimalMark() {
    if (dialect.delimiter() == ';') {
      return DecimalMark.COMMA;
    }
    return dialect.delimiter() == ',' && header.size() > 1 ? DecimalMark.POINT : null;
  }

  void read(IOSupplier<FileText> file, FileRows rows) throws IOException {
    if (!requireNonNullElse(dialect.options().header(), true)) {
      addHeadings(mapping.names(), 1, rows);
      checkQuotes(file, 0);
    }
    try (FileText text = file.get()) {
      readRows(file, text, rows);
    }
    backslashes.finish();
  }

  private void readRows(IOSupplier<FileText> file, FileText text, FileRows rows)
      throws IOException {
    long line = 1;
    try (CSVParser parser = dialect.parse(text)) {
      long widestTitle = 0;
      boolean hasRows = false;
      for (CSVRecord parsed : parser) {
        List<@Nullable String> record = Arrays.asList(parsed.values());
        long filled = header.isEmpty() ? filled(record).count() : 0;
        if (!header.isEmpty()) {
          if (!isBlank(record)
              || (header.size() == 1 && nullText == null && "".equals(record.get(0)))) {
            rows.row(line, cells(record, line));
            hasRows = true;
          }
        } else if (parsed.getRecordNumber() == headerRecord) {
          if (widestTitle > 1 || widestTitle >= filled) {
            throw BadValue.at(
                line,
                "this looks like the header, and there are rows above it. Move it to the top.");
          }
          readHeader(record, line, rows);
          if (!quotedHeader) {
            checkQuotes(file, parser.getCurrentLineNumber());
          }
        } else if (filled > 0 && headerRecord == 0) {
          throw BadValue.at(
              line,
              "the file needs a header that names its columns, separated by commas, semicolons, tabs or bars, and %s JSON must start with { or [."
                  .formatted(names.unknown(filled(record).findFirst().orElseThrow())));
        } else {
          boolean excelHint = line == 1 && filled(record).anyMatch(cell -> cell.startsWith("sep="));
          if (filled > 0 && !excelHint) {
            widestTitle = Math.max(widestTitle, filled);
            rows.title(line);
          }
        }
        line = parser.getCurrentLineNumber() + 1;
        text.startRow(line);
      }
      if (headerRecord == 0 && !header.isEmpty() && !hasRows) {
        // A failed export must not empty a table.
        throw JunctionException.invalid("The file is empty. Nothing was loaded.");
      } else if (widestTitle > 0 && !hasRows) {
        throw BadValue.at(
            headerRecord,
            "this looks like the header, and there are rows above it and none below. Move it to the top.");
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw BadValue.at(
            line,
            "a quoted value does not end at a delimiter or the line's end. Close its quote, and double any quote inside it. If quotes are text, add the option quote=none; if a backslash escapes them, escape=backslash."
                + (header.size() > 1 ? "" : " JSON must start with { or [."));
      }
      throw requireNonNull(e.getCause());
    }
  }

  private void checkQuotes(IOSupplier<FileText> file, long headerLine) throws IOException {
    Quotes.check(file, dialect, headerLine, row -> isBlank(row) || misfit(row).isEmpty());
  }

  private void readHeader(List<@Nullable String> record, long line, FileRows rows) {
    List<String> texts = record.stream().map(this::written).toList();
    int width = texts.size();
    while (width > mapping.names().size() && isBlank(texts.get(width - 1))) {
      width--;
    }
    mapping.requireWidth(width);
    addHeadings(texts, line, rows);
  }

  private void addHeadings(List<String> texts, long line, FileRows rows) {
    List<Optional<String>> loaded = mapping.namesOf(texts);
    mapping.requireAllUsed();
    Set<Types.NestedField> seen = new HashSet<>();
    for (int i = 0; i < texts.size(); i++) {
      String name = loaded.get(i).orElse("");
      Types.NestedField column = isBlank(name) ? null : rows.named(name, line);
      if (column != null) {
        if (!seen.add(column)) {
          throw BadValue.at(
              line,
              "the header names %s twice. Rename one, as with the option columns=#%s=other."
                  .formatted(BadValue.shown(column.name()), i + 1));
        }
        rows.column(column);
      }
      // Without a header, a skipped column has no name that a row could repeat.
      String text = column == null && headerRecord == 0 ? "" : Values.trimmed(texts.get(i));
      header.add(new Heading(text, column, loaded.get(i).isEmpty()));
    }
    long named = header.stream().filter(heading -> !heading.text().isEmpty()).count();
    showsRepeats = named > 1 || (headerRecord > 0 && header.size() > 1);
  }

  /** The position of the first cell that is missing under a name, or filled under none. */
  private OptionalInt misfit(List<@Nullable String> record) {
    for (int i = 0; i < Math.max(header.size(), record.size()); i++) {
      boolean named = i < header.size() && header.get(i).hasCells();
      if (i < record.size() ? !named && !isBlank(written(record.get(i))) : named) {
        return OptionalInt.of(i);
      }
    }
    return OptionalInt.empty();
  }

  private String describeMisfit(List<@Nullable String> record, int position) {
    if (position >= record.size()) {
      Types.NestedField column = header.get(position).column();
      return "the row ends before the column %s. Give it a cell for each column, even an empty one."
          .formatted(column == null ? "#" + (position + 1) : BadValue.shown(column.name()));
    }
    return "cell %s, %s, has no name in the header. Quote a value that holds the delimiter.%s"
        .formatted(
            position + 1,
            BadValue.shown(written(record.get(position))),
            position < header.size()
                ? " To name the column, add the option columns=#" + (position + 1) + "=name."
                : "");
  }

  private List<JsonNode> cells(List<@Nullable String> record, long line) {
    OptionalInt misfit = misfit(record);
    List<JsonNode> cells = new ArrayList<>(header.size());
    // The cells before a misfit come first, since an escape in one of them may explain it.
    for (int i = 0; i < Math.min(header.size(), misfit.orElse(header.size())); i++) {
      Types.NestedField column = header.get(i).column();
      if (column != null) {
        cells.add(value(record.get(i), column, line));
      }
    }
    if (misfit.isPresent()) {
      throw BadValue.at(line, describeMisfit(record, misfit.getAsInt()));
    }
    if (showsRepeats
        && everyCell(record, CsvFile::mayName)
        && everyCell(record, ColumnNames::alike)) {
      throw BadValue.at(line, "the header is repeated. Remove this line.");
    }
    return cells;
  }

  /** Whether each cell under a name has a text that passes the test. The row fits the header. */
  private boolean everyCell(List<@Nullable String> record, BiPredicate<String, String> test) {
    for (int i = 0; i < header.size(); i++) {
      String name = header.get(i).text();
      if (!name.isEmpty()) {
        String cell = record.get(i);
        if (cell == null || !test.test(cell, name)) {
          return false;
        }
      }
    }
    return true;
  }

  /** Rules out nearly every cell by its last character, since comparing names is slow. */
  private static boolean mayName(String cell, String name) {
    char last = lastLetterOrDigit(cell);
    char expected = lastLetterOrDigit(name);
    return last == expected || last == 0 || expected == 0;
  }

  /** In lower case. Zero unless the text ends in one, and that is ASCII. */
  private static char lastLetterOrDigit(String text) {
    char c = text.isEmpty() ? ' ' : text.charAt(text.length() - 1);
    return c <= '~' && Character.isLetterOrDigit(c) ? Character.toLowerCase(c) : '\0';
  }

  private JsonNode value(@Nullable String cell, Types.NestedField column, long line) {
    // In quotes the NULL marker is text, where the column can hold text.
    if (cell == null
        || (cell.equals(nullText) && column.type().typeId() != Type.TypeID.STRING)
        || (quotedHeader && nullText == null && cell.isEmpty())) {
      return NullNode.getInstance();
    }
    String text = backslashes.read(cell, column, line);
    if (column.type().isPrimitiveType()) {
      return TextNode.valueOf(text);
    }
    return text.isBlank() ? NullNode.getInstance() : JsonLinesFile.cell(text, column, line);
  }

  /** A cell as the file has it. The parser gives null for the NULL marker outside quotes. */
  private String written(@Nullable String cell) {
    return cell != null ? cell : requireNonNullElse(nullText, "");
  }

  private Stream<String> filled(List<@Nullable String> record) {
    return record.stream().map(this::written).filter(cell -> !isBlank(cell));
  }

  private boolean isBlank(List<@Nullable String> record) {
    for (String cell : record) {
      if (!isBlank(written(cell))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBlank(String cell) {
    return Values.trimmed(cell).isEmpty();
  }
}
