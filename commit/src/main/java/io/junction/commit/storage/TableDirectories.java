package io.junction.commit.storage;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.LocationUtil;

/** Where a table keeps its files. */
public final class TableDirectories {
  /** The last two are older names of the first, which other engines still follow. */
  private static final List<String> WRITE_PATHS =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  private TableDirectories() {}

  /** Its location, then its write paths. */
  public static List<String> of(TableMetadata table) {
    return Stream.concat(Stream.of(table.location()), writePaths(table).stream()).toList();
  }

  /** Where its manifests and statistics go, without a slash at the end. */
  public static String ofMetadata(TableMetadata table) {
    return LocationUtil.stripTrailingSlash(
        table.property(
            TableProperties.WRITE_METADATA_LOCATION,
            LocationUtil.stripTrailingSlash(table.location()) + "/metadata"));
  }

  /** Whether a property says where its data files go. */
  public static boolean hasDataPath(TableMetadata table) {
    return WRITE_PATHS.stream()
        .filter(key -> !key.equals(TableProperties.WRITE_METADATA_LOCATION))
        .anyMatch(table.properties()::containsKey);
  }

  /** The directories that its properties name. Only a table that was adopted can have any. */
  public static List<String> writePaths(TableMetadata table) {
    return WRITE_PATHS.stream().map(table.properties()::get).filter(Objects::nonNull).toList();
  }
}
