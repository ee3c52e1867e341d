package io.junction.service.download;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.QueryResult;
import io.junction.service.result.ColumnType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/** CSV that a spreadsheet can open safely. Text is quoted, so only NULL is an empty cell. */
final class CsvEncoder implements Encoder {
  /**
   * What may start a formula, also behind blanks or in full width. Text that has apostrophes before
   * it gets one more too, so a reader can always tell which one was added.
   */
  private static final Pattern FORMULA =
      Pattern.compile(
          "'*+(?:[\\t\\r\\n]|[\\p{Z}\\p{Cc}\\p{Cf}]*+[-=+@\\x{FF0D}\\x{FF1D}\\x{FF0B}\\x{FF20}])");

  /** Readers guess the delimiter from the header. */
  private static final Pattern OTHER_DELIMITER = Pattern.compile("[;|\\t]");

  // A format prints under its own lock, so downloads do not share one.
  private final CSVFormat plain = CSVFormat.RFC4180.builder().get();
  private final CSVFormat quoted = plain.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();
  private final List<ColumnType.Kind> kinds;
  private final OutputStream out;

  /** Writes the header. */
  CsvEncoder(List<QueryResult.Column> columns, OutputStream out) throws IOException {
    this.kinds = columns.stream().map(column -> ColumnType.parse(column.type()).kind()).toList();
    this.out = out;
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      // Under a quoted header a load takes "" for NULL, so a name is quoted only if it must be.
      String name = noFormula(columns.get(i).name());
      (OTHER_DELIMITER.matcher(name).find() ? quoted : plain).print(name, line, i == 0);
    }
    end(line);
  }

  @Override
  public void row(List<JsonNode> values) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < kinds.size(); i++) {
      JsonNode value = values.get(i);
      if (value.isNull()) {
        plain.print(null, line, i == 0);
      } else {
        cell(kinds.get(i), Encoder.text(value), line, i == 0);
      }
    }
    end(line);
  }

  private void cell(ColumnType.Kind kind, String text, StringBuilder line, boolean first)
      throws IOException {
    switch (kind) {
      // A variant is JSON, which starts with a sign only if it is a number.
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, VARIANT ->
          plain.print(text, line, first);
      // Base64 can start with a plus.
      case BINARY ->
          plain.print(
              "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)), line, first);
      // A year before 0 or after 9999 has a sign.
      case DATE, TIMESTAMP, TIMESTAMP_NTZ -> plain.print(noFormula(text), line, first);
      default -> quoted.print(noFormula(text), line, first);
    }
  }

  private void end(StringBuilder line) throws IOException {
    plain.println(line);
    out.write(line.toString().getBytes(UTF_8));
  }

  private static String noFormula(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }
}
