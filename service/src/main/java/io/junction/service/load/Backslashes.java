package io.junction.service.load;

import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads the backslashes in one CSV file's cells. They are text, except in the exports of MySQL and
 * PostgreSQL. A file that looks like one must say which it is.
 */
final class Backslashes {
  /** How those exports write NULL. */
  static final String NULL = "\\N";

  /** At a cell's end nothing follows the backslash: it would have escaped the delimiter. */
  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.?)");

  private static final String LETTERS = "0btnvfrZ";
  private static final String MEANINGS = "\0\b\t\n\013\f\r\032";
  private static final String MARKS = "\\\"',;|";

  private final CsvDialect dialect;
  private final FileOptions options;

  /** Whether the file has a backslash that no export would have left unescaped. */
  private boolean plain;

  private @Nullable JunctionException doubt;

  Backslashes(CsvDialect dialect) {
    this.dialect = dialect;
    this.options = dialect.options();
  }

  /** The text of a cell that is not the file's NULL marker. */
  String read(String cell, Types.NestedField column, long line) {
    if (options.escape() == FileOptions.Escape.NONE
        || cell.indexOf('\\') < 0
        || cell.equals(options.nullText())) {
      return cell;
    } else if (cell.equals(NULL)) {
      throw BadValue.inColumn(
          line,
          column.name(),
          cell,
          "is how databases export NULL. Add the option null=\\N, or escape=none if it is text.");
    } else if (dialect.escaped()) {
      return ESCAPE
          .matcher(cell)
          .replaceAll(escape -> Matcher.quoteReplacement(meaning(escape, column, line)));
    } else if (!plain && (NULL.equals(options.nullText()) || dialect.delimiter() == '\t')) {
      weigh(cell, column, line);
    }
    return cell;
  }

  /** Refuses a file that may be an export, if none of its cells has shown otherwise. */
  void finish() {
    if (doubt != null && !plain) {
      throw doubt;
    }
  }

  private void weigh(String cell, Types.NestedField column, long line) {
    List<String> escaped = ESCAPE.matcher(cell).results().map(escape -> escape.group(1)).toList();
    plain = !escaped.stream().allMatch(c -> LETTERS.contains(c) || MARKS.contains(c));
    if (plain) {
      return;
    } else if (NULL.equals(options.nullText())) {
      // At once: an escaped delimiter or line end would be reported as a row of the wrong length.
      throw ambiguous(cell, column, line);
    }
    // Tabs alone are a weak sign, and C:\tmp is more likely a path than an escape.
    if (doubt == null && (escaped.contains("\\") || escaped.contains(""))) {
      doubt = ambiguous(cell, column, line);
    }
  }

  private static String meaning(MatchResult escape, Types.NestedField column, long line) {
    String escaped = escape.group(1);
    if (LETTERS.contains(escaped)) {
      return String.valueOf(MEANINGS.charAt(LETTERS.indexOf(escaped)));
    } else if (MARKS.contains(escaped)) {
      return escaped;
    }
    throw BadValue.inColumn(
        line,
        column.name(),
        escape.group(),
        "is not an escape. Double the backslash, or use the option escape=none.");
  }

  private static JunctionException ambiguous(String cell, Types.NestedField column, long line) {
    return BadValue.inColumn(
        line,
        column.name(),
        cell,
        "has a backslash that could start an escape, as in a database's export, or be text. Say which with the option escape=backslash or escape=none.");
  }
}
