package io.junction.contract;

import static java.util.stream.Collectors.joining;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The allow-list of Spark's settings that a connection or a script may change. None may change
 * which tables and functions a text names, since the gate parses under the defaults.
 */
public enum SqlSetting {
  ANSI("spark.sql.ansi.enabled", "true", "false"),
  MAP_KEY_DUPLICATES("spark.sql.mapKeyDedupPolicy", "EXCEPTION", "LAST_WIN"),
  TIME_ZONE("spark.sql.session.timeZone", "UTC"),
  PARTITION_OVERWRITE("spark.sql.sources.partitionOverwriteMode", "STATIC", "DYNAMIC");

  private final String key;
  private final String defaultValue;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> otherValues;

  SqlSetting(String key, String defaultValue, String... otherValues) {
    this.key = key;
    this.defaultValue = defaultValue;
    this.otherValues = List.of(otherValues);
  }

  /** Refuses any other key by name. */
  public static SqlSetting named(String key) {
    return Stream.of(values())
        .filter(setting -> setting.key.equalsIgnoreCase(key))
        .findAny()
        .orElseThrow(
            () ->
                new JunctionException(
                    ErrorCode.VERB_NOT_ALLOWED,
                    "The setting %s is not allowed. Junction honours only %s."
                        .formatted(
                            quote(key),
                            Stream.of(values()).map(SqlSetting::key).collect(joining(", ")))));
  }

  public String key() {
    return key;
  }

  public String defaultValue() {
    return defaultValue;
  }

  boolean changesValues() {
    return this != PARTITION_OVERWRITE;
  }

  /** The value in its one spelling. Refuses a value that the setting cannot have. */
  public String check(String value) {
    String given = value.strip().replaceFirst("^(['\"])(.*)\\1$", "$2");
    if (this == TIME_ZONE) {
      return zone(given);
    }
    return Stream.concat(Stream.of(defaultValue), otherValues.stream())
        .filter(given::equalsIgnoreCase)
        .findAny()
        .orElseThrow(
            () -> refusal(key, given, defaultValue + " or " + String.join(" or ", otherValues)));
  }

  private String zone(String given) {
    try {
      // Spark also takes an hour of one digit.
      ZoneId zone = ZoneId.of(given.replaceFirst("([+-])(\\d):", "$10$2:"));
      return zone.normalized().equals(ZoneOffset.UTC) ? defaultValue : zone.getId();
    } catch (DateTimeException e) {
      if (given.toUpperCase(Locale.ROOT).equals(defaultValue)) {
        return defaultValue;
      }
      throw refusal(
          "The time zone", given, "a region such as Europe/Paris, or an offset such as +02:00");
    }
  }

  private static JunctionException refusal(String label, String given, String allowed) {
    return JunctionException.invalid(
        "%s cannot be \"%s\". It is %s.".formatted(label, quote(given), allowed));
  }

  private static String quote(String text) {
    return Text.shorten(Text.oneLine(text), 200);
  }
}
