package io.junction.sql.facts;

/** A line and a column, both from 1, as Spark's lexer counts them: in code points, up to \n. */
public record Place(int line, int column) {
  public static final Place START = new Place(1, 1);

  /** The place of the char at an index. */
  public static Place of(String text, int index) {
    return START.after(text.substring(0, index));
  }

  /** The place behind a text that begins here. */
  public Place after(String text) {
    int lastLine = text.lastIndexOf('\n') + 1;
    int width = text.codePointCount(lastLine, text.length());
    return lastLine == 0
        ? new Place(line, column + width)
        : new Place(line + (int) text.chars().filter(c -> c == '\n').count(), width + 1);
  }

  public boolean isBefore(Place other) {
    return line < other.line || (line == other.line && column < other.column);
  }

  /** Its index in a text that begins at {@code start}, or that text's length if it lies behind. */
  public int indexIn(String text, Place start) {
    int index = 0;
    for (Place at = start; index < text.length() && at.isBefore(this); ) {
      int c = text.codePointAt(index);
      at = c == '\n' ? new Place(at.line + 1, 1) : new Place(at.line, at.column + 1);
      index += Character.charCount(c);
    }
    return index;
  }

  /**
   * This place of a text, in the original of which one stretch was respelled to make that. A place
   * inside the stretch becomes its start.
   */
  public Place inOriginal(String respelled, String original) {
    int index = indexIn(respelled, START);
    int rest = respelled.length() - index;
    int same = 0;
    while (same < Math.min(index, original.length())
        && respelled.charAt(same) == original.charAt(same)) {
      same++;
    }
    boolean behind = same < index && original.endsWith(respelled.substring(index));
    return of(original, behind ? original.length() - rest : same);
  }

  @Override
  public String toString() {
    return "line " + line + ", column " + column;
  }
}
