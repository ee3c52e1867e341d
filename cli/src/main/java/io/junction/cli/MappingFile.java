package io.junction.cli;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.contract.Upkeep;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Reads which upstream tables get which names: CSV with the columns {@code upstream} and {@code
 * name}, or in that order without a header. With one column, each table keeps its name.
 */
final class MappingFile {
  private static final String DELIMITERS = ",;\t|=";

  private static final Pattern HEADER =
      Pattern.compile("(?i)(^|[%1$s])[\\h\"]*upstream[\\h\"]*($|[%1$s])".formatted(DELIMITERS));

  private final Path file;
  private final List<Upkeep.Adoption> tables = new ArrayList<>();

  /** Set from the first row. */
  private List<String> columns = List.of();

  private char delimiter = ',';

  private MappingFile(Path file) {
    this.file = file;
  }

  static List<Upkeep.Adoption> read(Path file) {
    MappingFile mapping = new MappingFile(file);
    List<String> lines = SqlText.read(file).lines().toList();
    for (int i = firstRow(lines); i < lines.size(); i++) {
      String line = lines.get(i);
      if (!isComment(line)) {
        mapping.add(i + 1, line);
      }
    }
    if (mapping.tables.isEmpty()) {
      throw JunctionException.invalid(file + " lists no table.");
    }
    return mapping.tables;
  }

  /** The header, if only a title is above it. A title has no dot, so it cannot be a table. */
  private static int firstRow(List<String> lines) {
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i);
      if (!isComment(line) && (line.contains(".") || HEADER.matcher(line).find())) {
        return line.contains(".") ? 0 : i;
      }
    }
    return 0;
  }

  private static boolean isComment(String line) {
    return line.strip().startsWith("#");
  }

  private void add(int number, String line) {
    if (columns.isEmpty()) {
      delimiter =
          (char) line.chars().filter(c -> DELIMITERS.indexOf(c) >= 0).findFirst().orElse(',');
    }
    List<String> cells = cells(number, line);
    if (cells.isEmpty()) {
      return;
    }
    List<String> lower = cells.stream().map(cell -> cell.toLowerCase(Locale.ROOT)).toList();
    if (columns.isEmpty() && lower.contains("upstream")) {
      columns = lower;
      if (lower.size() > 1
          && Stream.of("upstream", "name").anyMatch(c -> Collections.frequency(lower, c) != 1)) {
        throw wrong(number, line, "the header needs the columns upstream and name, once each");
      }
      return;
    } else if (columns.isEmpty()) {
      columns = cells.size() == 1 ? List.of("upstream") : List.of("upstream", "name");
    } else if (lower.equals(columns)) {
      // A repeated header, as in concatenated files.
      return;
    }
    String upstream = cell(cells, "upstream");
    String name = columns.contains("name") ? cell(cells, "name") : upstream;
    if (cells.size() > columns.size()) {
      throw wrong(number, line, "it has more columns than " + String.join(",", columns));
    } else if (!upstream.contains(".")) {
      throw wrong(
          number,
          line,
          "expected a table as namespace.table, or the header upstream,name. Start a comment with #");
    } else if (name.isEmpty()) {
      throw wrong(number, line, "the table has no name. Give it one, or remove the line");
    } else if (name.matches("(?s).*(\\s#|[\"'‘’“”,;|=\\p{Cf}\\p{Cc}]).*")) {
      // Such a name is valid, and far more likely a slip that would stay unnoticed.
      throw wrong(
          number,
          line,
          "the name holds a quote, a delimiter, a comment or an invisible character. If that is meant, give it as an argument");
    }
    tables.add(new Upkeep.Adoption(upstream, name));
  }

  private String cell(List<String> cells, String column) {
    int at = columns.indexOf(column);
    return at < cells.size() ? cells.get(at) : "";
  }

  /** No name holds a line break, so a line is a record. Empty cells at its end do not count. */
  private List<String> cells(int number, String line) {
    CSVFormat format =
        CSVFormat.DEFAULT.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(true).get();
    List<String> cells = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(line, format)) {
      parser.stream()
          .flatMap(CSVRecord::stream)
          .forEach(cell -> cells.add(cell.replaceAll("^\\h+|\\h+$", "")));
    } catch (IOException | UncheckedIOException e) {
      throw wrong(number, line, "its quotes do not match");
    }
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
      cells.remove(cells.size() - 1);
    }
    return cells;
  }

  private JunctionException wrong(int number, String line, String why) {
    String quoted = Text.shorten(Text.oneLine(line), 120);
    return JunctionException.invalid(
        "Line " + number + " of " + file + " (" + quoted + "): " + why + ".");
  }
}
