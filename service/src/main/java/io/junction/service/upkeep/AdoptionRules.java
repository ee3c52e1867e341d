package io.junction.service.upkeep;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableDirectories;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** Which upstream tables Junction can keep its promises for. */
final class AdoptionRules {
  private static final String NESSIE_PROPERTY = "nessie.commit.id";
  private static final String NESSIE =
      "Nessie shows only a table's newest snapshot, so Junction could not prove what became of a write.";

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final UpstreamTables others;

  AdoptionRules(UpstreamGateway upstream, Storage storage, Runnable heartbeat) {
    this.upstream = upstream;
    this.storage = storage;
    this.others = new UpstreamTables(upstream, heartbeat);
  }

  /** The table, or a refusal of this one that does not stop the others. */
  TableMetadata usable(TableIdentifier name) {
    if (upstream.isNessie()) {
      throw Repairs.refused(NESSIE + " Move the table to another catalog first.");
    }
    TableMetadata table = load(name);
    if (table.properties().containsKey(NESSIE_PROPERTY)) {
      throw Repairs.refused(
          NESSIE + " If the table has left Nessie, remove its property " + NESSIE_PROPERTY + ".");
    } else if (table.formatVersion() < 2) {
      throw Repairs.refused("The table is of format version 1. Upgrade it to version 2 first.");
    }
    for (String directory : TableDirectories.of(table)) {
      Optional<String> why = storage.whyUnreachable(directory);
      if (why.isPresent()) {
        throw Repairs.refused(why.get());
      }
    }
    TableDirectories.writePaths(table).forEach(path -> checkUnshared(name, path));
    return table;
  }

  private TableMetadata load(TableIdentifier name) {
    Optional<TableMetadata> found;
    try {
      found = upstream.find(name);
    } catch (JunctionException e) {
      throw UpstreamTables.whyUnloadable(e).map(Repairs::refused).orElse(e);
    }
    return found.orElseThrow(
        () ->
            Repairs.refused("The upstream catalog has no table " + DottedNames.format(name) + "."));
  }

  /** A table's writers may commit any file in its directories, and could then read the others'. */
  private void checkUnshared(TableIdentifier name, String writePath) {
    Location path = Location.of(writePath).orElseThrow().real();
    Optional<String> other =
        Location.of(storage.warehouse()).map(Location::real).filter(path::holds).isPresent()
            ? Optional.of("Junction's warehouse")
            : others.otherTableUsing(path::overlaps, name).map(DottedNames::format);
    if (other.isPresent()) {
      throw Repairs.refused(
          "The table shares %s with %s, so its writers could read files that are not its own. Give it a write.data.path and a write.metadata.path of its own, or none."
              .formatted(writePath, other.get()));
    }
  }
}
