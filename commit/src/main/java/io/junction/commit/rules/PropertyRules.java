package io.junction.commit.rules;

import static java.util.stream.Collectors.joining;

import io.junction.commit.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The table, view and schema properties that callers may not set, at the gate or the face. */
public final class PropertyRules {
  private static final String FILES = "it would put files outside the table's own location";
  private static final String HISTORY = "it would change the table's history outside the ledger";
  private static final String ENGINE = "it would configure the engine and not the table";

  private static final Map<String, String> KEYS =
      Map.ofEntries(
          Map.entry("location", FILES),
          Map.entry("path", FILES),
          Map.entry("external", FILES),
          Map.entry("write.data.path", FILES),
          Map.entry("write.metadata.path", FILES),
          Map.entry("write.object-storage.path", FILES),
          Map.entry("write.folder-storage.path", FILES),
          Map.entry("write.location-provider.impl", FILES),
          Map.entry("current-snapshot-id", HISTORY),
          Map.entry("cherry-pick-snapshot-id", HISTORY),
          Map.entry("write.wap.enabled", HISTORY),
          Map.entry(
              "write.spark.accept-any-schema", "it would let a write change the table's columns"),
          Map.entry("provider", ENGINE),
          Map.entry("io-impl", ENGINE),
          // PyIceberg configures its file access from these, and sends its token to that URI.
          Map.entry("py-io-impl", ENGINE),
          Map.entry("uri", ENGINE));

  /** Iceberg hands table properties to its file writers, where these name classes to load. */
  private static final List<String> ENGINE_PREFIXES =
      List.of("parquet.", "orc.", "avro.", "fs.", "hadoop.", "io.", "encryption.", "s3.");

  private PropertyRules() {}

  /** A regular expression for the keys that are refused whatever their value. */
  public static String refusedKeys() {
    Stream<String> prefixes =
        Stream.concat(ENGINE_PREFIXES.stream(), Stream.of(Signature.PREFIX))
            .map(prefix -> Pattern.quote(prefix) + ".*");
    return Stream.concat(KEYS.keySet().stream().sorted().map(Pattern::quote), prefixes)
        .collect(joining("|", "(?is)\\s*(option\\.)?(", ")\\s*"));
  }

  public static void checkSet(Map<String, String> properties) {
    properties.forEach(
        (given, value) -> {
          String key = normalized(given);
          checkNotSignature(given);
          String why = ENGINE_PREFIXES.stream().anyMatch(key::startsWith) ? ENGINE : KEYS.get(key);
          if (key.equals("format-version")
              && !Set.of("2", "3").contains(String.valueOf(value).strip())) {
            why =
                "only format versions 2 and 3 have the sequence numbers that prove a commit's outcome";
          }
          if (why != null) {
            throw refused(given, why);
          }
        });
  }

  public static void checkRemoved(Collection<String> keys) {
    keys.forEach(PropertyRules::checkNotSignature);
  }

  private static void checkNotSignature(String key) {
    if (Signature.isOurs(normalized(key))) {
      throw refused(key, "Junction signs tables with it");
    }
  }

  private static String normalized(String key) {
    String lower = key.strip().toLowerCase(Locale.ROOT);
    return lower.startsWith("option.") ? lower.substring("option.".length()) : lower;
  }

  private static JunctionException refused(String key, String why) {
    return new JunctionException(
        ErrorCode.VERB_NOT_ALLOWED,
        "The property '%s' cannot be changed: %s. Leave it out."
            .formatted(Text.shorten(key, 100), why));
  }
}
