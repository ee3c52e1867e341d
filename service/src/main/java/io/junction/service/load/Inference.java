package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.DateOrder;
import io.junction.contract.FileOptions.DecimalMark;
import io.junction.service.dataset.ColumnNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole CSV or JSON file for the columns of a new table. It only proposes types: the file
 * is then loaded like any other, so a value that does not fit is refused and never changed.
 */
final class Inference implements FileRows {
  private static final int MAX_WARNINGS = 20;
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub)?totals?|sum):?");

  private final FileOptions options;
  private final boolean csv;
  private final DateGuess.Readers dates;
  private final ColumnGuess.Shared shared;

  /** Each is of text, and has its position as its id. */
  private final List<Types.NestedField> columns = new ArrayList<>();

  private final Map<String, Types.NestedField> byGivenName = new HashMap<>();
  private final List<ColumnGuess> guesses = new ArrayList<>();
  private long lastTitle;
  private long lastLine;
  private String lastLabel = "";

  private Inference(SourceFile file) {
    options = file.options();
    csv = file.format() == FileOptions.Format.CSV;
    dates = new DateGuess.Readers(options.dates());
    shared = new ColumnGuess.Shared(options, csv, dates);
  }

  static NewTable of(SourceFile file) throws IOException {
    Inference inference = new Inference(file);
    DecimalMark usual = file.read(new ColumnNames(Types.StructType.of()), inference);
    return inference.table(file, usual);
  }

  @Override
  public Types.NestedField named(String given, long line) {
    Types.NestedField known = byGivenName.get(given);
    if (known != null) {
      return known;
    } else if (byGivenName.size() == NewColumns.MAX_FIELDS) {
      throw NewColumns.tooMany();
    }
    String name = NewColumns.name(given);
    Types.NestedField column =
        columns.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseGet(() -> add(name, line));
    byGivenName.put(given, column);
    return column;
  }

  private Types.NestedField add(String name, long line) {
    if (csv && options.header() == null && isValue(name, line)) {
      throw BadValue.at(
          line,
          "%s could be a column's name, or a value in a file without a header. Add the option header=true, or header=false and a name for each column, as in columns=id,name."
              .formatted(BadValue.shown(name)));
    }
    guesses.add(new ColumnGuess(name, 1, shared));
    Types.NestedField column =
        Types.NestedField.optional(columns.size(), name, Types.StringType.get());
    columns.add(column);
    return column;
  }

  private boolean isValue(String name, long line) {
    ColumnGuess guess = new ColumnGuess(name, 1, new ColumnGuess.Shared(options, true, dates));
    guess.add(TextNode.valueOf(name), line);
    return guess.hasValues();
  }

  @Override
  public int column(Types.NestedField column) {
    return column.fieldId();
  }

  @Override
  public void title(long line) {
    lastTitle = line;
  }

  @Override
  public void row(long line, List<JsonNode> cells) {
    for (int i = 0; i < cells.size(); i++) {
      guesses.get(i).add(cells.get(i), line);
    }
    lastLine = line;
    lastLabel = csv && cells.size() > 1 ? cells.get(0).asText() : "";
  }

  private NewTable table(SourceFile file, @Nullable DecimalMark usual) {
    List<String> warnings = new ArrayList<>();
    if (lastTitle > 0) {
      warnings.add("The lines up to line " + lastTitle + " were taken for a title, and left out.");
    }
    if (TOTAL.matcher(lastLabel).matches()) {
      warnings.add("Line " + lastLine + " looks like a row of totals, and is a row of the table.");
    }
    ColumnGuess.Spelling spelling = spelling(usual);
    List<Types.NestedField> typed = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      typed.add(
          NewColumns.field(columns.get(i).name(), guesses.get(i).type(spelling, warnings::add)));
    }
    return new NewTable(
        file.with(options.withDecimal(spelling.mark()).withDates(spelling.order())),
        NewColumns.schema(typed),
        limited(warnings));
  }

  /** A file has one decimal mark and one order of dates. Columns that disagree stay text. */
  private ColumnGuess.Spelling spelling(@Nullable DecimalMark usual) {
    Set<DecimalMark> shown = EnumSet.noneOf(DecimalMark.class);
    DateOrder order = options.dates();
    for (ColumnGuess guess : guesses) {
      DecimalMark mark = guess.shownMark();
      if (mark != null) {
        shown.add(mark);
      }
      order = order != null ? order : guess.shownOrder();
    }
    DateOrder settled = requireNonNullElse(order, DateOrder.DMY);
    DecimalMark declared = options.decimal();
    if (declared != null) {
      return new ColumnGuess.Spelling(declared, true, settled);
    } else if (shown.isEmpty()) {
      boolean sure = usual == DecimalMark.POINT && !dates.dayFirst().sawPoints();
      return new ColumnGuess.Spelling(DecimalMark.POINT, sure, settled);
    }
    // Between commas, "1,2" is as likely a list as a number.
    boolean comma =
        shown.contains(DecimalMark.COMMA)
            && (usual == DecimalMark.COMMA || (usual == null && shown.size() == 1));
    DecimalMark mark = comma ? DecimalMark.COMMA : DecimalMark.POINT;
    return new ColumnGuess.Spelling(mark, shown.equals(Set.of(mark)), settled);
  }

  private static List<String> limited(List<String> warnings) {
    if (warnings.size() <= MAX_WARNINGS) {
      return warnings;
    }
    List<String> first = new ArrayList<>(warnings.subList(0, MAX_WARNINGS - 1));
    first.add((warnings.size() - first.size()) + " more columns have such a warning.");
    return first;
  }
}
