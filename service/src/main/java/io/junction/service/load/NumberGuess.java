package io.junction.service.load;

import io.junction.contract.FileOptions.DecimalMark;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the type that holds all of one column's numbers exactly, under either decimal mark. */
final class NumberGuess {
  private static final String ADVICE = "Say which with the option decimal=point or decimal=comma.";
  private static final Pattern LEADING_ZERO = Pattern.compile("[-+(]?0\\d");

  /**
   * Phone numbers, grades, list items, codes such as 12E45, and IP addresses. Beside fractions they
   * are numbers after all.
   */
  private static final Pattern LIKE_A_CODE =
      Pattern.compile("[+(].*|.*[-.,]|.* .*|\\d+[eE]\\d+|\\d+(\\.\\d+){3}");

  /** How a spreadsheet saves a number of twelve digits or more. */
  private static final Pattern SHORTENED =
      Pattern.compile("\\d([.,]\\d{1,5})?E\\+(1[1-9]|[23]\\d)");

  private static final Pattern GROUPED_BY_POINTS = Pattern.compile("-?\\d+(\\.\\d+){2,}");

  /** The numbers under one mark. */
  private static final class Range {
    private static final int MAX_PRECISION = 38;
    private static final int SMALL_PRECISION = 18;

    /** Later rows may have larger numbers. */
    private static final int SPARE_DIGITS = 3;

    /** A double has a value for each number of this many digits, and for some of two more. */
    private static final int DOUBLE_DIGITS = 15;

    private boolean possible;
    private long digits;
    private int scale;
    private boolean fitsLong = true;
    private boolean fitsDouble = true;

    Range(boolean possible) {
      this.possible = possible;
    }

    void add(@Nullable BigDecimal number) {
      if (number == null) {
        possible = false;
        return;
      }
      long whole = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
      digits = Math.max(digits, whole);
      scale = Math.max(scale, number.scale());
      fitsLong =
          fitsLong
              && number.scale() == 0
              && (whole <= SMALL_PRECISION || number.unscaledValue().bitLength() < Long.SIZE);
      fitsDouble =
          fitsDouble
              && ((number.precision() <= DOUBLE_DIGITS && Math.abs(whole) < 300)
                  || survivesDouble(number));
    }

    private static boolean survivesDouble(BigDecimal number) {
      if (number.precision() > DOUBLE_DIGITS + 2) {
        return false;
      }
      double value = number.doubleValue();
      return Double.isFinite(value)
          && new BigDecimal(value, new MathContext(number.precision())).compareTo(number) == 0;
    }

    /** Null if no whole or decimal type has room. */
    @Nullable Type exactType() {
      if (fitsLong) {
        return Types.LongType.get();
      } else if (digits + scale > MAX_PRECISION) {
        return null;
      }
      boolean small = digits + scale + SPARE_DIGITS <= SMALL_PRECISION;
      return Types.DecimalType.of(small ? SMALL_PRECISION : MAX_PRECISION, scale);
    }
  }

  private final boolean declared;
  private final Range point;
  private final Range comma;
  private boolean anyFinite;

  // Each is the first line with such a number, or zero.
  private long notFinite;
  private long leadingZero;
  private long likeACode;
  private long shortened;
  private long eitherWithPoint;
  private long eitherWithComma;

  NumberGuess(@Nullable DecimalMark declared) {
    this.declared = declared != null;
    point = new Range(declared != DecimalMark.COMMA);
    comma = new Range(declared != DecimalMark.POINT);
  }

  void add(BigDecimal number) {
    anyFinite = true;
    point.add(number);
    comma.add(number);
  }

  /** False if it is no number under a mark that the column's earlier numbers allow. */
  boolean add(String text, long line) {
    if (Values.isNotFinite(text)) {
      notFinite = first(notFinite, line);
      return true;
    }
    Numbers.Readings plain = Numbers.Readings.ofPlain(text);
    if (plain == null && text.length() > Numbers.MAX_LENGTH) {
      return false;
    }
    Numbers.Readings readings = plain != null ? plain : Numbers.readings(text);
    BigDecimal withPoint = point.possible ? readings.point() : null;
    BigDecimal withComma = comma.possible ? readings.comma() : null;
    if (withPoint == null && withComma == null) {
      return false;
    }
    anyFinite = true;
    point.add(withPoint);
    comma.add(withComma);
    String ascii = plain != null ? text : Numbers.ascii(text);
    if (withPoint != null && withComma != null && withPoint.compareTo(withComma) != 0) {
      if (ascii.contains(",")) {
        eitherWithComma = first(eitherWithComma, line);
      } else {
        eitherWithPoint = first(eitherWithPoint, line);
      }
    }
    if (LEADING_ZERO.matcher(ascii).lookingAt()) {
      leadingZero = first(leadingZero, line);
    } else if (plain == null && isLikeACode(ascii)) {
      likeACode = first(likeACode, line);
    } else if (plain == null && SHORTENED.matcher(ascii).matches()) {
      shortened = first(shortened, line);
    }
    return true;
  }

  private boolean isLikeACode(String text) {
    return LIKE_A_CODE.matcher(text).matches()
        || (!declared && GROUPED_BY_POINTS.matcher(text).matches());
  }

  private static long first(long known, long line) {
    return known > 0 ? known : line;
  }

  /** Words such as "Nan" and "inf" alone are no numbers. */
  boolean anyFinite() {
    return anyFinite;
  }

  /** The only mark under which these are numbers, if there is one. */
  @Nullable DecimalMark shownMark() {
    if (point.possible == comma.possible || leadingZero > 0) {
      return null;
    }
    Range range = point.possible ? point : comma;
    DecimalMark mark = point.possible ? DecimalMark.POINT : DecimalMark.COMMA;
    return range.scale > 0 || likeACode == 0 ? mark : null;
  }

  /**
   * The column's type.
   *
   * @param mark that under which the file will be read
   * @param sure whether the file shows that mark, so that 1.234 or 1,234 is a fraction
   */
  Guess guess(DecimalMark mark, boolean sure) {
    Range range = mark == DecimalMark.POINT ? point : comma;
    Range other = mark == DecimalMark.POINT ? comma : point;
    long fraction = mark == DecimalMark.POINT ? eitherWithPoint : eitherWithComma;
    long thousands = mark == DecimalMark.POINT ? eitherWithComma : eitherWithPoint;
    long either = first(thousands, sure ? 0 : fraction);
    if (leadingZero > 0) {
      return Guess.textBecause("line " + leadingZero + " has a leading zero.");
    } else if (likeACode > 0 && (range.possible ? range : other).scale == 0) {
      return Guess.textBecause("line " + likeACode + " could have a code, and not a number.");
    } else if (!range.possible) {
      return Guess.textBecause(
          "its numbers do not have the decimal %s that the file seems to use. %s"
              .formatted(mark.code(), ADVICE));
    } else if (other.possible && either > 0) {
      return Guess.textBecause(
          "the mark on line %s could start a fraction or group thousands. %s"
              .formatted(either, ADVICE));
    }
    Type exact = range.exactType();
    if (exact != null && notFinite == 0) {
      return shortened == 0 || range.scale > 0
          ? Guess.of(exact)
          : new Guess(
              exact,
              "may have lost digits on line %s, as a spreadsheet shortens long numbers."
                  .formatted(shortened));
    } else if (!range.fitsDouble) {
      return Guess.textBecause("no type of number holds all of its digits.");
    }
    return new Guess(
        Types.DoubleType.get(),
        notFinite == 0 ? null : "is DOUBLE, because line " + notFinite + " has NaN or infinity.");
  }
}
