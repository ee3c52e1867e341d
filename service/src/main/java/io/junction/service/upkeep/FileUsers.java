package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Location;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.service.StepCancelled;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;

/** Which upstream tables name a file in the locations that one purge is about to empty. */
final class FileUsers {
  private final UpstreamGateway upstream;
  private final FileIO io;
  private final Function<TableIdentifier, Iterable<Snapshot>> trimmed;
  private final Runnable heartbeat;
  private final Map<Location, Set<TableIdentifier>> users = new HashMap<>();
  private final Map<TableIdentifier, String> unreadable = new HashMap<>();
  private final Set<String> forbiddenNamespaces = new HashSet<>();
  private boolean scanned;

  FileUsers(
      UpstreamGateway upstream,
      FileIO io,
      Function<TableIdentifier, Iterable<Snapshot>> trimmed,
      Set<Location> due,
      Runnable heartbeat) {
    this.upstream = upstream;
    this.io = io;
    this.trimmed = trimmed;
    this.heartbeat = heartbeat;
    due.forEach(location -> users.put(location, new HashSet<>()));
  }

  /**
   * Another table that uses one of the locations. The first call reads every table's manifests.
   *
   * @throws JunctionException if none is known, and a table could not be read
   */
  Optional<TableIdentifier> another(Location location, TableIdentifier except) {
    if (!scanned) {
      new UpstreamTables(upstream, heartbeat)
          .names(namespace -> forbiddenNamespaces.add(namespace.toString()))
          .forEach(this::scan);
      scanned = true;
    }
    Optional<TableIdentifier> found =
        requireNonNull(users.get(location)).stream().filter(user -> !user.equals(except)).findAny();
    Optional<String> unknown =
        unreadable.entrySet().stream()
            .filter(table -> !table.getKey().equals(except))
            .map(table -> DottedNames.format(table.getKey()) + " (" + table.getValue() + ")")
            .findAny()
            .or(() -> forbiddenNamespaces.stream().map(name -> "the namespace " + name).findAny());
    if (found.isEmpty() && unknown.isPresent()) {
      throw Repairs.refused(
          "Junction cannot read " + unknown.get() + ", which may use the same files.");
    }
    return found;
  }

  private void scan(TableIdentifier name) {
    heartbeat.run();
    try {
      upstream.find(name).ifPresent(table -> scan(name, table));
    } catch (StepCancelled stopped) {
      throw stopped;
    } catch (RuntimeException e) {
      TableScan.whyUnknown(e).ifPresent(why -> unreadable.put(name, why));
    }
  }

  private void scan(TableIdentifier name, TableMetadata table) {
    UpstreamTables.placesOf(table)
        .forEach(place -> Location.of(place).ifPresent(at -> note(name, at.real())));
    TableScan scan = new TableScan(io, heartbeat, place -> note(name, place));
    scan.read(table.snapshots(), TableScan.FROM_THE_START);
    scan.read(trimmed.apply(name), TableScan.FROM_THE_START);
    scan.requireWhole(upstream, name, table);
  }

  private void note(TableIdentifier user, Location place) {
    String path = place.path();
    for (int end = path.length(); end > 0; end = path.lastIndexOf('/', end - 1)) {
      Set<TableIdentifier> known =
          users.get(new Location(place.scheme(), place.authority(), path.substring(0, end)));
      if (known != null) {
        known.add(user);
      }
    }
  }
}
