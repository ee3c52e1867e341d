package io.junction.cli;

import io.junction.contract.Coded;
import io.junction.contract.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Reads option values, with errors that say what is expected. */
final class Converters {
  private static final Pattern DURATION = Pattern.compile("([1-9][0-9]{0,8})([smhd]?)");
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Converters() {}

  static void register(CommandLine cli) {
    cli.registerConverter(Duration.class, Converters::duration);
    cli.registerConverter(Instant.class, Converters::instant);
    cli.registerConverter(UUID.class, Converters::id);
    cli.registerConverter(Outcome.class, Converters::outcome);
  }

  static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (parts.matches()) {
      int unit =
          switch (parts.group(2)) {
            case "d" -> 86_400;
            case "h" -> 3600;
            case "m" -> 60;
            default -> 1;
          };
      long seconds = Long.parseLong(parts.group(1)) * unit;
      if (seconds <= Integer.MAX_VALUE) {
        return Duration.ofSeconds(seconds);
      }
    }
    throw expected("a time such as 90s, 5m or 2h", text);
  }

  private static Instant instant(String text) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException e) {
      throw expected("a time with its offset, such as 2026-01-31T10:00:00Z", text);
    }
  }

  /** UUID.fromString would pad an id that was cut short, and so name another statement. */
  private static UUID id(String text) {
    if (!ID.matcher(text).matches()) {
      throw expected("a whole id of 36 characters", text);
    }
    return UUID.fromString(text);
  }

  private static Outcome outcome(String text) {
    return Coded.parse(Outcome.class, text.toLowerCase(Locale.ROOT).replace('-', '_'))
        .orElseThrow(() -> expected("open, committed, no_op or aborted", text));
  }

  private static TypeConversionException expected(String what, String text) {
    return new TypeConversionException("expected " + what + ", not '" + text + "'");
  }
}
