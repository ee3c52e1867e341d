package io.junction.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows in columns as they arrive. The first rows set the widths, and a later cell that is
 * wider widens its column from there on. No value is cut.
 */
final class TextTable {
  private static final int MEASURED_ROWS = 1000;
  private static final int MEASURED_CHARS = 1 << 20;

  /** One long value overflows its column rather than padding every row to its length. */
  private static final int MAX_COLUMN_WIDTH = 80;

  private final Output out;
  private final List<String> headings;
  private final IntPredicate rightAligned;
  private final int[] widths;
  private final List<List<String>> held = new ArrayList<>();
  private long heldChars;
  private long rows;
  private boolean started;

  TextTable(Output out, List<String> headings, IntPredicate rightAligned) {
    this.out = out;
    this.rightAligned = rightAligned;
    this.widths = new int[headings.size()];
    this.headings = measure(headings);
  }

  TextTable(Output out, String... headings) {
    this(out, List.of(headings), column -> false);
  }

  void row(@Nullable Object... cells) {
    add(Arrays.stream(cells).map(Output::words).toList());
  }

  void add(List<String> cells) {
    List<String> row = measure(cells);
    held.add(row);
    heldChars += row.stream().mapToLong(String::length).sum();
    rows++;
    if (started || rows == MEASURED_ROWS || heldChars > MEASURED_CHARS) {
      release();
    }
  }

  long rows() {
    return rows;
  }

  /** Ends the table, and returns how many rows it had. */
  long finish() {
    release();
    return rows;
  }

  /** Ends the table, or prints this line in place of an empty one. */
  void finishOr(String whenEmpty) {
    if (rows == 0) {
      out.line(whenEmpty);
    } else {
      release();
    }
  }

  private List<String> measure(List<String> cells) {
    List<String> row = cells.stream().map(Printable::line).toList();
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(MAX_COLUMN_WIDTH, Printable.width(row.get(i))));
    }
    return row;
  }

  private void release() {
    if (!started) {
      started = true;
      print(headings);
      print(Arrays.stream(widths).mapToObj("─"::repeat).toList());
    }
    held.forEach(this::print);
    held.clear();
  }

  private void print(List<String> row) {
    StringJoiner line = new StringJoiner("  ");
    for (int i = 0; i < widths.length; i++) {
      String cell = row.get(i);
      String padding = " ".repeat(Math.max(0, widths[i] - Printable.width(cell)));
      line.add(
          rightAligned.test(i) ? padding + cell : i == widths.length - 1 ? cell : cell + padding);
    }
    out.line(line.toString());
  }
}
