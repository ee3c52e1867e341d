package io.junction.service.load;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;

/** Why a value cannot be loaded, as the end of a sentence that starts with the value. */
final class BadValue extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadValue(String why) {
    super(why);
  }

  BadValue(String why, Throwable cause) {
    super(why, cause);
  }

  /** The refusal of a file for what one of its lines holds. */
  static JunctionException at(long line, String why) {
    return JunctionException.invalid("Line " + line + ": " + why + " Nothing was loaded.");
  }

  /** The refusal of a file for one value. The reason ends a sentence that starts with the value. */
  static JunctionException inColumn(long line, String column, String value, String why) {
    return at(line, "in the column " + shown(column) + ", " + shown(value) + " " + why);
  }

  static String shown(String value) {
    return "\"" + Text.oneLine(Text.shorten(value, 60)) + "\"";
  }
}
