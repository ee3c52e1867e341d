package io.junction.cli;

import io.junction.contract.JunctionException;
import io.junction.contract.Retention;
import io.junction.contract.Toggle;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.TypeConversionException;

/** The retention and maintenance of a workspace or a table, as options. */
final class UpkeepOptions {
  private UpkeepOptions() {}

  /** Takes a time, or the word that stands for no value. */
  static @Nullable Retention retention(@Nullable String text, String unset) {
    if (text == null) {
      return null;
    }
    try {
      return text.equals(unset)
          ? Retention.NONE
          : Retention.of(text.equals("0") ? Duration.ZERO : Converters.duration(text));
    } catch (TypeConversionException e) {
      throw JunctionException.invalid(
          "--retention takes a time such as 12h or 7d, or " + unset + ", not '" + text + "'.");
    }
  }

  /** Takes on or off, and for a table also workspace. */
  static @Nullable Toggle maintenance(@Nullable String text, boolean ofTable) {
    if (text == null) {
      return null;
    } else if (text.equals("on") || text.equals("off")) {
      return new Toggle(text.equals("on"));
    } else if (ofTable && text.equals("workspace")) {
      return Toggle.UNSET;
    }
    throw JunctionException.invalid(
        "--maintenance takes "
            + (ofTable ? "on, off or workspace" : "on or off")
            + ", not '"
            + text
            + "'.");
  }

  /** As {@code --retention} takes it. */
  static String words(@Nullable Long seconds) {
    if (seconds == null) {
      return "none: everything is kept";
    }
    Duration time = Duration.ofSeconds(seconds);
    if (seconds == 0 || time.toSecondsPart() > 0) {
      return seconds + "s";
    } else if (time.toMinutesPart() > 0) {
      return time.toMinutes() + "m";
    }
    return time.toHoursPart() > 0 ? time.toHours() + "h" : time.toDays() + "d";
  }

  static String words(boolean maintenance) {
    return maintenance ? "on" : "off";
  }
}
