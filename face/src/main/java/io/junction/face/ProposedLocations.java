package io.junction.face;

import io.junction.commit.Commit;
import io.junction.commit.storage.TableDirectories;
import io.junction.ledger.access.Caller;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Serves engines that must propose a location for each table, as Trino does. They get a stand-in as
 * the schema's location, and what they derive from it leaves the choice to Junction. No storage has
 * its scheme, so an engine that tries to write there fails and leaves nothing behind.
 */
final class ProposedLocations {
  static final String STAND_IN = "junction://assigned";

  /** Trino with these releases proposes a new location even for a table that it replaces. */
  private static final Pattern MOVES_ON_REPLACE = Pattern.compile("Apache Iceberg 1\\.[0-5]\\.");

  private ProposedLocations() {}

  static GetNamespaceResponse offeredIn(GetNamespaceResponse schema, Caller.Member caller) {
    Map<String, String> properties = new HashMap<>(schema.properties());
    if (!caller.gated()) {
      properties.put("location", STAND_IN);
    }
    return GetNamespaceResponse.builder()
        .withNamespace(schema.namespace())
        .setProperties(properties)
        .build();
  }

  static boolean isChosen(@Nullable String location) {
    return location != null && !location.startsWith(STAND_IN + "/");
  }

  /** The commit to an existing table, which stays where it is. */
  static Commit droppedFrom(Commit commit) {
    return new Commit(
        commit.requirements(),
        commit.updates().stream()
            .filter(
                update ->
                    !(update instanceof MetadataUpdate.SetLocation set) || isChosen(set.location()))
            .toList());
  }

  /**
   * A replace writes its files before the face hears of it. It keeps the table's properties, so
   * write paths lead those files into the table's own directories, whatever location it proposes. A
   * commit holds only its own changes, so the paths never reach the table.
   */
  static TableMetadata shownTo(Exchange x, TableMetadata table) {
    String library = x.http().header(Callers.LIBRARY);
    if (x.caller().gated() || library == null || !MOVES_ON_REPLACE.matcher(library).lookingAt()) {
      return table;
    }
    Map<String, String> paths = new HashMap<>();
    paths.put(TableProperties.WRITE_METADATA_LOCATION, TableDirectories.ofMetadata(table));
    if (!TableDirectories.hasDataPath(table)) {
      paths.put(
          TableProperties.WRITE_DATA_LOCATION,
          LocationUtil.stripTrailingSlash(table.location()) + "/data");
    }
    return TableMetadata.buildFrom(table)
        .withMetadataLocation(table.metadataFileLocation())
        .setPreviousFileLocation(null)
        .setProperties(paths)
        .discardChanges()
        .build();
  }
}
