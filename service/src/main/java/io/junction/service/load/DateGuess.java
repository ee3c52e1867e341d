package io.junction.service.load;

import io.junction.contract.FileOptions.DateOrder;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds the type of one column's dates and times, with the day or the month first. */
final class DateGuess {
  private static final Pattern WITH_POINTS = Pattern.compile("\\d{1,2}\\.\\d");

  /** Versions such as 2024.1.3, and part numbers such as 4711-2-3. */
  private static final Pattern LIKE_A_CODE =
      Pattern.compile("(\\d{4}\\.|(?!19|20)\\d{4}-)(\\d\\D\\d\\d?|\\d\\d\\D\\d)");

  /** One file's columns share them, since they remember what they have read. */
  record Readers(@Nullable DateOrder declared, Dates dayFirst, Dates monthFirst) {
    Readers(@Nullable DateOrder declared) {
      this(declared, new Dates(DateOrder.DMY), new Dates(DateOrder.MDY));
    }
  }

  private final Readers readers;
  private boolean dayFirst;
  private boolean monthFirst;
  private boolean anyTime;

  // Each is the first line with such a value, or zero.
  private long either;
  private long likeACode;
  private long withOffset;
  private long withoutOffset;

  DateGuess(Readers readers) {
    this.readers = readers;
    dayFirst = readers.declared() != DateOrder.MDY;
    monthFirst = readers.declared() != DateOrder.DMY;
  }

  /** False unless it is written as programs do. */
  boolean addIso(String text, long line) {
    Dates.Moment moment = IsoTimes.read(text);
    if (moment != null) {
      note(moment, text, line);
    }
    return moment != null;
  }

  /** False if it is no date in an order that the column's earlier dates allow. */
  boolean add(String text, long line) {
    if (addIso(text, line)) {
      return true;
    }
    // Those who write dates with points put the day first.
    boolean points = readers.declared() == null && WITH_POINTS.matcher(text).lookingAt();
    Dates.Moment byDay = dayFirst ? read(readers.dayFirst(), text) : null;
    Dates.Moment byMonth = monthFirst && !points ? read(readers.monthFirst(), text) : null;
    Dates.Moment moment = byDay != null ? byDay : byMonth;
    if (moment == null) {
      return false;
    }
    dayFirst = byDay != null;
    monthFirst = byMonth != null;
    if (either == 0 && byMonth != null && !moment.equals(byMonth)) {
      either = line;
    }
    if (likeACode == 0 && readers.declared() == null && LIKE_A_CODE.matcher(text).matches()) {
      likeACode = line;
    }
    note(moment, text, line);
    return true;
  }

  private static Dates.@Nullable Moment read(Dates dates, String text) {
    try {
      return dates.read(text);
    } catch (BadValue notADate) {
      return null;
    }
  }

  private void note(Dates.Moment moment, String text, long line) {
    anyTime |= text.indexOf(':') >= 0;
    if (moment.offset() != null && withOffset == 0) {
      withOffset = line;
    } else if (moment.offset() == null && withoutOffset == 0) {
      withoutOffset = line;
    }
  }

  /** The only order in which these are dates, if there is one. */
  @Nullable DateOrder shownOrder() {
    if (dayFirst == monthFirst) {
      return null;
    }
    return dayFirst ? DateOrder.DMY : DateOrder.MDY;
  }

  /** The column's type, if the file is read in this order. */
  Guess guess(DateOrder order) {
    if (likeACode > 0) {
      return Guess.textBecause(
          "line %s could have a code, and not a date. If it is a date, add the option dates=dmy or dates=mdy."
              .formatted(likeACode));
    } else if (dayFirst && monthFirst && either > 0) {
      return Guess.textBecause(
          "line %s could have the day or the month first. Say which with the option dates=dmy or dates=mdy."
              .formatted(either));
    } else if (order == DateOrder.DMY ? !dayFirst : !monthFirst) {
      return Guess.textBecause("an earlier column has day and month in the other order.");
    } else if (withOffset > 0 && withoutOffset > 0) {
      return Guess.textBecause(
          "line %s has a time zone, and line %s has none.".formatted(withOffset, withoutOffset));
    } else if (!anyTime) {
      return Guess.of(Types.DateType.get());
    }
    return Guess.of(
        withOffset > 0 ? Types.TimestampType.withZone() : Types.TimestampType.withoutZone());
  }
}
