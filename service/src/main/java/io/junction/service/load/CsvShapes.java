package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.FileOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Finds a CSV file's delimiter and header by the shape of its first rows, where no table's names
 * can tell. The header is the first row with several cells.
 */
final class CsvShapes {
  /**
   * The first rows under one delimiter.
   *
   * @param clear false if the line right above the header could be the header of a single column
   * @param fitting how many of the rows below have as many cells as the header
   */
  private record Shape(CsvLayout layout, boolean clear, long fitting, long rows) {
    boolean even() {
      return fitting == rows;
    }

    /** A few rows that do not fit are faults of the file, which reading it reports. */
    boolean likely() {
      return fitting * 2 >= rows;
    }

    String delimiter() {
      return layout.dialect().delimiterCode();
    }
  }

  private CsvShapes() {}

  static CsvLayout layout(String head, FileOptions options, ColumnMapping mapping)
      throws IOException {
    if (!mapping.names().isEmpty() && options.header() == null) {
      throw ColumnMapping.invalid(
          "the names could take the place of the first row, or go above it. Say which with the option header=true or header=false.");
    }
    List<CsvDialect> candidates = CsvDialect.candidates(options);
    // Excel's first line names the delimiter.
    List<CsvDialect> named =
        candidates.stream().filter(each -> head.startsWith("sep=" + each.delimiter())).toList();
    List<CsvDialect> dialects = named.isEmpty() ? candidates : named;
    return requireNonNullElse(options.header(), true)
        ? withHeader(head, dialects)
        : withoutHeader(head, dialects, mapping.names().size());
  }

  private static CsvLayout withHeader(String head, List<CsvDialect> dialects) throws IOException {
    List<Shape> shapes = new ArrayList<>();
    for (CsvDialect dialect : dialects) {
      shapeOf(head, dialect).ifPresent(shapes::add);
    }
    shapes.sort(
        Comparator.comparing((Shape shape) -> !shape.likely())
            .thenComparingLong(shape -> shape.layout().headerRecord())
            .thenComparingLong(shape -> -shape.fitting()));
    List<Shape> clear = shapes.stream().filter(Shape::clear).toList();
    if (!clear.isEmpty()) {
      Shape best = clear.get(0);
      long header = best.layout().headerRecord();
      if (clear.size() > 1
          && clear.get(1).even()
          && clear.get(1).layout().headerRecord() == header) {
        throw BadValue.at(header, eitherDelimiter(best.delimiter(), clear.get(1).delimiter()));
      }
      return best.layout();
    }
    for (Shape shape : shapes) {
      if (shape.fitting() > 0 && shape.likely()) {
        if (dialects.size() == 1) {
          return shape.layout();
        }
        throw BadValue.at(
            shape.layout().headerRecord() - 1,
            "this could be a title above a table, or the header of a single column. Remove a title, or add the option delimiter=%s. For a single column, name a delimiter that the file does not have."
                .formatted(shape.delimiter()));
      }
    }
    return singleColumn(head, dialects.get(0));
  }

  private static Optional<Shape> shapeOf(String head, CsvDialect dialect) throws IOException {
    List<CSVRecord> rows = rows(head, dialect);
    for (int i = 0; i < rows.size(); i++) {
      CSVRecord row = rows.get(i);
      int width = width(row);
      if (width > 1) {
        List<CSVRecord> below = rows.subList(i + 1, rows.size());
        return Optional.of(
            new Shape(
                CsvLayout.at(row, dialect, head),
                i == 0 || isTitle(rows.get(i - 1), row),
                below.stream().filter(each -> fits(each, width)).count(),
                below.size()));
      }
    }
    return Optional.empty();
  }

  /** A spreadsheet pads a title with delimiters, and people leave a blank line below one. */
  private static boolean isTitle(CSVRecord line, CSVRecord next) {
    String text = CsvLayout.filled(line).get(0);
    return line.size() > 1
        || line.getRecordNumber() + 1 < next.getRecordNumber()
        || text.startsWith("# ")
        || text.startsWith("sep=");
  }

  private static CsvLayout singleColumn(String head, CsvDialect dialect) throws IOException {
    return rows(head, dialect).stream()
        .filter(row -> !CsvLayout.filled(row).get(0).startsWith("sep="))
        .findFirst()
        .map(row -> CsvLayout.at(row, dialect, head))
        .orElseGet(() -> CsvLayout.withoutHeader(dialect));
  }

  private static CsvLayout withoutHeader(String head, List<CsvDialect> dialects, int columns)
      throws IOException {
    List<CsvDialect> fitting = new ArrayList<>();
    for (CsvDialect dialect : dialects) {
      if (rows(head, dialect).stream().limit(1).anyMatch(row -> fits(row, columns))) {
        fitting.add(dialect);
      }
    }
    if (columns > 1 && fitting.size() > 1) {
      throw BadValue.at(
          1, eitherDelimiter(fitting.get(0).delimiterCode(), fitting.get(1).delimiterCode()));
    }
    // If none fits, reading the file names the row that does not.
    return CsvLayout.withoutHeader(
        columns == 1 || fitting.isEmpty() ? dialects.get(0) : fitting.get(0));
  }

  private static String eitherDelimiter(String one, String other) {
    return "the file is a table with either of two delimiters. Say which with the option delimiter=%s or delimiter=%s."
        .formatted(one, other);
  }

  /** The first rows that are not blank, without one that the head has cut off. */
  private static List<CSVRecord> rows(String head, CsvDialect dialect) throws IOException {
    try (CSVParser parser = dialect.parseHead(head)) {
      List<CSVRecord> rows = parser.stream().filter(row -> width(row) > 0).toList();
      boolean cut = head.length() == FileText.HEAD_LENGTH && rows.size() > 1;
      return cut ? rows.subList(0, rows.size() - 1) : rows;
    }
  }

  private static boolean fits(CSVRecord row, int width) {
    return row.size() >= width && width(row) <= width;
  }

  /** Up to its last cell that is not blank. */
  private static int width(CSVRecord row) {
    int width = row.size();
    while (width > 0 && Values.trimmed(requireNonNullElse(row.get(width - 1), "")).isEmpty()) {
      width--;
    }
    return width;
  }
}
