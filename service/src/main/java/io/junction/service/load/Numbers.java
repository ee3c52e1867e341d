package io.junction.service.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.contract.FileOptions.DecimalMark;
import io.junction.contract.JunctionException;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one file's numbers, with either decimal mark and with thousands grouped. */
final class Numbers {
  static final int MAX_LENGTH = 400;
  private static final String ADVICE = "Say which with the option decimal=point or decimal=comma.";
  private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");
  private static final Pattern WITH_POINT = pattern("\\.", ",");
  private static final Pattern WITH_COMMA = pattern(",", "\\.");

  /** A number that shows, or depends on, the file's decimal mark. */
  private record Seen(long line, String text) {}

  /**
   * What a text means with each decimal mark, if anything.
   *
   * @param whole whether it has no mark at all
   */
  record Readings(@Nullable BigDecimal point, @Nullable BigDecimal comma, boolean whole) {
    /** As many as a long always holds. */
    private static final int MAX_DIGITS = 18;

    /** Most numbers are digits around at most one mark, and need no pattern. Null for the rest. */
    static @Nullable Readings ofPlain(String text) {
      int start = text.startsWith("-") ? 1 : 0;
      int end = text.length();
      int mark = -1;
      long digits = 0;
      for (int i = start; i < end; i++) {
        char c = text.charAt(i);
        if (c >= '0' && c <= '9') {
          digits = digits * 10 + (c - '0');
        } else if ((c == '.' || c == ',') && mark < 0 && i > start && i < end - 1) {
          mark = i;
        } else {
          return null;
        }
      }
      if (end == start || end - start - (mark < 0 ? 0 : 1) > MAX_DIGITS) {
        return null;
      }
      long signed = start == 0 ? digits : -digits;
      if (mark < 0) {
        BigDecimal number = BigDecimal.valueOf(signed);
        return new Readings(number, number, true);
      }
      int places = end - mark - 1;
      BigDecimal fraction = BigDecimal.valueOf(signed, places);
      boolean groups = places == 3 && mark - start <= 3 && text.charAt(start) != '0';
      BigDecimal thousands = groups ? BigDecimal.valueOf(signed) : null;
      return text.charAt(mark) == '.'
          ? new Readings(fraction, thousands, false)
          : new Readings(thousands, fraction, false);
    }
  }

  private final @Nullable DecimalMark declared;
  private final Map<DecimalMark, Seen> shown = new EnumMap<>(DecimalMark.class);
  private @Nullable Seen takenAsPoint;
  private @Nullable Seen finerThanColumn;

  Numbers(@Nullable DecimalMark declared) {
    this.declared = declared;
  }

  /** Reads a number for a column that holds so many decimal places. */
  BigDecimal read(String given, int places, long line) {
    Readings readings = Readings.ofPlain(given);
    if (readings == null) {
      readings = readings(given);
    }
    if (readings.whole()) {
      return requireNonNull(readings.point());
    }
    BigDecimal point = declared == DecimalMark.COMMA ? null : readings.point();
    BigDecimal comma = declared == DecimalMark.POINT ? null : readings.comma();
    if (point == null && comma == null) {
      throw new BadValue(
          "is not a number" + (declared == null ? "" : " with a decimal " + declared.code()) + ".");
    } else if (point == null || comma == null) {
      shown.putIfAbsent(
          point == null ? DecimalMark.COMMA : DecimalMark.POINT, new Seen(line, given));
      return point == null ? requireNonNull(comma) : point;
    } else if (point.compareTo(comma) != 0) {
      if (places == 0 || ascii(given).contains(",")) {
        throw new BadValue("could be " + plain(point) + " or " + plain(comma) + ". " + ADVICE);
      } else if (point.stripTrailingZeros().scale() > places) {
        throw new BadValue(
            "has more decimal places than the column holds. Round it first, or add the option decimal=comma if it means %s."
                .formatted(plain(comma)));
      } else if (point.scale() > places) {
        finerThanColumn = requireNonNullElse(finerThanColumn, new Seen(line, given));
      }
      takenAsPoint = requireNonNullElse(takenAsPoint, new Seen(line, given));
    }
    return point;
  }

  /**
   * Refuses a file in which a number such as 1.234 may have meant 1234 after all.
   *
   * @param usual the decimal mark of most files of this kind, if they agree
   * @param datesWithPoints whether it has dates as they are written where the mark is a comma
   */
  void finish(@Nullable DecimalMark usual, boolean datesWithPoints) {
    Seen comma = shown.get(DecimalMark.COMMA);
    if (takenAsPoint == null) {
      return;
    } else if (comma != null) {
      throw ambiguous(
          takenAsPoint, "line " + comma.line() + " has " + BadValue.shown(comma.text()));
    } else if (shown.containsKey(DecimalMark.POINT)) {
      return;
    }
    if (usual == DecimalMark.COMMA) {
      throw ambiguous(takenAsPoint, "the file is separated by semicolons");
    } else if (datesWithPoints) {
      throw ambiguous(takenAsPoint, "the file writes dates with points");
    } else if (usual == null && finerThanColumn != null) {
      throw ambiguous(finerThanColumn, "its column has fewer than three decimal places");
    }
  }

  /** Those of a number in any spelling. */
  static Readings readings(String given) {
    String text = signFirst(ascii(given));
    if (text.length() > MAX_LENGTH) {
      throw new BadValue("is too long for a number.");
    } else if (WHOLE.matcher(text).matches()) {
      BigDecimal number = new BigDecimal(text);
      return new Readings(number, number, true);
    }
    return new Readings(parse(WITH_POINT, text), parse(WITH_COMMA, text), false);
  }

  private static JunctionException ambiguous(Seen number, String sign) {
    return BadValue.at(
        number.line(),
        "the point in %s could start a fraction or group thousands, since %s. %s"
            .formatted(BadValue.shown(number.text()), sign, ADVICE));
  }

  /** East Asian keyboards type digits and their marks at full width. */
  static String ascii(String text) {
    char[] marks = text.replace('\u2212', '-').toCharArray();
    for (int i = 0; i < marks.length; i++) {
      if (marks[i] >= '（' && marks[i] <= '９') {
        marks[i] = (char) (marks[i] - '０' + '0');
      }
    }
    return String.valueOf(marks);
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
        "(?<sign>[+-]?)(?=%1$s?\\d)(?<whole>\\d*|[1-9]\\d{0,2}(?<group>[%2$s\\h'\u2019])\\d{3}(?:\\k<group>\\d{3})*)"
                .formatted(mark, group)
            + "(?:%s(?<fraction>\\d*))?(?<exponent>[eE][+-]?\\d{1,4})?".formatted(mark));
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
