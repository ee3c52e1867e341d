package io.junction.service.maintenance;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Location;
import io.junction.ledger.index.Dataset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** The tables and files that Clean leaves alone, whatever reaches them. */
final class CleanRules {
  static final String SHARED = "another table uses its location";
  static final String BEHIND =
      "its location has newer metadata files than the catalog points at, so the catalog may have lost commits";

  private static final Pattern METADATA_FILE =
      Pattern.compile(".*/(?:v?(\\d{1,9})[-.])?[^/]*metadata\\.json(?:\\.gz)?");

  private CleanRules() {}

  static Location homeOf(Dataset table) {
    return Location.of(requireNonNull(table.location())).orElseThrow().real();
  }

  /** Why none of a table's files may go, as far as the table itself shows. */
  static Optional<String> whyAllStay(Dataset table, TableMetadata metadata, String warehouse) {
    Location home = homeOf(table);
    if (!metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      return Optional.of("it has gc.enabled=false");
    } else if (Location.of(metadata.location())
        .map(Location::real)
        .filter(home::equals)
        .isEmpty()) {
      return Optional.of("its location was changed in the upstream catalog");
    } else if (home.path().isEmpty()
        || Location.of(warehouse).map(Location::real).filter(home::holds).isPresent()) {
      return Optional.of("its location is a whole bucket or holds the warehouse");
    }
    return Optional.empty();
  }

  /** Other tools' markers and working directories. A partition's name may start like them. */
  static boolean isHidden(String path) {
    return path.endsWith("/version-hint.text")
        || Stream.of(path.replaceFirst("/\\.([^/]+)\\.crc$", "/$1").split("/"))
            .anyMatch(
                part -> (part.startsWith(".") || part.startsWith("_")) && !part.contains("="));
  }

  /**
   * By how many versions a metadata file is ahead of the catalog's; zero for any other file. A
   * catalog writes the next one before it points at it, and no check of ours stands in between.
   */
  static int versionsAhead(String path, TableMetadata table) {
    Matcher file = METADATA_FILE.matcher(path);
    if (!file.matches()) {
      return 0;
    } else if (table.metadataFileLocation() == null) {
      return 1;
    }
    Matcher current = METADATA_FILE.matcher(table.metadataFileLocation());
    return file.group(1) != null && current.matches() && current.group(1) != null
        ? Math.max(0, Integer.parseInt(file.group(1)) - Integer.parseInt(current.group(1)))
        : 0;
  }
}
