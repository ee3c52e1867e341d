package io.junction.activities.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.FileOptions.DecimalMark;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one file's numbers, with either decimal mark and with thousands grouped. */
final class Numbers {
  private static final int LONGEST = 400;
  private static final String ADVICE = "Say which with the option decimal=point or decimal=comma.";
  private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");
  private static final Pattern WITH_POINT = pattern("\\.", ",");
  private static final Pattern WITH_COMMA = pattern(",", "\\.");

  /** A number that shows, or depends on, the file's decimal mark. */
  private record Seen(long line, String text) {}

  private final @Nullable DecimalMark declared;
  private final Map<DecimalMark, Seen> shown = new EnumMap<>(DecimalMark.class);
  private @Nullable Seen takenAsPoint;

  Numbers(@Nullable DecimalMark declared) {
    this.declared = declared;
  }

  BigDecimal read(String given, boolean wholeColumn, long line) {
    String text = signFirst(given.replace('\u2212', '-'));
    if (text.length() > LONGEST) {
      throw new BadValue("is too long for a number.");
    } else if (WHOLE.matcher(text).matches()) {
      return new BigDecimal(text);
    }
    BigDecimal point = declared == DecimalMark.COMMA ? null : parse(WITH_POINT, text);
    BigDecimal comma = declared == DecimalMark.POINT ? null : parse(WITH_COMMA, text);
    if (point == null && comma == null) {
      throw new BadValue(
          "is not a number" + (declared == null ? "" : " with a decimal " + declared.code()) + ".");
    } else if (point == null || comma == null) {
      shown.putIfAbsent(
          point == null ? DecimalMark.COMMA : DecimalMark.POINT, new Seen(line, given));
      return point == null ? requireNonNull(comma) : point;
    } else if (point.compareTo(comma) != 0) {
      if (wholeColumn || text.contains(",")) {
        throw new BadValue("could be " + plain(point) + " or " + plain(comma) + ". " + ADVICE);
      }
      takenAsPoint = requireNonNullElse(takenAsPoint, new Seen(line, given));
    }
    return point;
  }

  /**
   * Refuses a file in which a number such as 1.234 may have meant 1234 after all.
   *
   * @param semicolons whether it is separated as spreadsheets do where the decimal mark is a comma
   */
  void finish(boolean semicolons) {
    Seen doubtful = takenAsPoint;
    Seen comma = shown.get(DecimalMark.COMMA);
    if (doubtful != null
        && (comma != null || (semicolons && !shown.containsKey(DecimalMark.POINT)))) {
      throw BadValue.at(
          doubtful.line(),
          "the point in "
              + BadValue.shown(doubtful.text())
              + " could start a fraction or group thousands, since "
              + (comma == null
                  ? "the file is separated by semicolons"
                  : "line " + comma.line() + " has " + BadValue.shown(comma.text()))
              + ". "
              + ADVICE);
    }
  }

  /** Accountants write -7 as (7) or as 7-. */
  private static String signFirst(String text) {
    if (text.startsWith("(") && text.endsWith(")")) {
      return "-" + text.substring(1, text.length() - 1);
    }
    return text.endsWith("-") ? "-" + text.substring(0, text.length() - 1) : text;
  }

  private static Pattern pattern(String mark, String group) {
    return Pattern.compile(
        "(?<sign>[+-]?)(?="
            + mark
            + "?\\d)(?<whole>\\d*|[1-9]\\d{0,2}(?<group>["
            + group
            + "\\h'\u2019])\\d{3}(?:\\k<group>\\d{3})*)"
            + "(?:"
            + mark
            + "(?<fraction>\\d*))?(?<exponent>[eE][+-]?\\d{1,4})?");
  }

  private static @Nullable BigDecimal parse(Pattern pattern, String text) {
    Matcher parts = pattern.matcher(text);
    if (!parts.matches() || (parts.group("group") != null && parts.group("exponent") != null)) {
      return null;
    }
    String whole =
        parts.group("group") == null
            ? parts.group("whole")
            : parts.group("whole").replace(parts.group("group"), "");
    return new BigDecimal(
        parts.group("sign")
            + whole
            + "."
            + requireNonNullElse(parts.group("fraction"), "")
            + requireNonNullElse(parts.group("exponent"), ""));
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
