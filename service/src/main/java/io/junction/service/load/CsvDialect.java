package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.Delimiter;
import io.junction.contract.FileOptions.Escape;
import io.junction.contract.FileOptions.Quote;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** How one CSV file marks off its cells. */
record CsvDialect(char delimiter, FileOptions options) {
  /** How far down the header may be, below a title. */
  private static final int HEAD_ROWS = 50;

  /** One for each delimiter that the options leave open. The usual one is the first. */
  static List<CsvDialect> candidates(FileOptions options) {
    return Stream.of(Delimiter.values())
        .filter(delimiter -> options.delimiter() == null || options.delimiter() == delimiter)
        .map(delimiter -> new CsvDialect(markOf(delimiter), options))
        .toList();
  }

  private static char markOf(Delimiter delimiter) {
    return switch (delimiter) {
      case COMMA -> ',';
      case SEMICOLON -> ';';
      case TAB -> '\t';
      case BAR -> '|';
    };
  }

  /** The value of the option that names its delimiter. */
  String delimiterCode() {
    return Stream.of(Delimiter.values())
        .filter(each -> markOf(each) == delimiter)
        .findFirst()
        .orElseThrow()
        .code();
  }

  @Nullable Character quote() {
    return switch (requireNonNullElse(options.quote(), Quote.DOUBLE)) {
      case DOUBLE -> '"';
      case SINGLE -> '\'';
      case NONE -> null;
    };
  }

  boolean escaped() {
    return options.escape() == Escape.BACKSLASH;
  }

  CsvDialect unquoted() {
    return new CsvDialect(delimiter, options.withQuote(Quote.NONE));
  }

  /** The NULL marker is null unless it is quoted. */
  CSVParser parse(Reader text) throws IOException {
    return parse(text, format().setNullString(options.nullText()));
  }

  /** The first rows, though the text is cut off or has another delimiter. */
  CSVParser parseHead(String head) throws IOException {
    // The line end completes an escape that was cut in two.
    return parse(
        new StringReader(head + "\n"),
        format().setLenientEof(true).setTrailingData(true).setMaxRows(HEAD_ROWS));
  }

  private CSVParser parse(Reader text, CSVFormat.Builder format) throws IOException {
    return CSVParser.parse(escaped() ? new EscapedText(text) : text, format.get());
  }

  /**
   * An empty cell is null unless it is quoted. Blank lines stay, to be counted. Spaces are text
   * where the file's writer would not have quoted them.
   */
  private CSVFormat.Builder format() {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setQuote(quote())
        .setEscape(escaped() ? Character.valueOf('\\') : null)
        .setIgnoreSurroundingSpaces(quote() != null && !escaped())
        .setQuoteMode(QuoteMode.ALL_NON_NULL);
  }
}
