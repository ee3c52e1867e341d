package io.junction.service.upkeep;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableDirectories;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/** One run's look at every table that the upstream catalog shows, whether it has a name or not. */
final class UpstreamTables {
  private final UpstreamGateway upstream;
  private final Runnable heartbeat;
  private final List<TableIdentifier> failing = new ArrayList<>();
  private @Nullable Map<TableIdentifier, List<Location>> places;

  UpstreamTables(UpstreamGateway upstream, Runnable heartbeat) {
    this.upstream = upstream;
    this.heartbeat = heartbeat;
  }

  Set<TableIdentifier> names() {
    return names(forbidden -> {});
  }

  /** The same, and tells of each namespace that Junction may not list. */
  Set<TableIdentifier> names(Consumer<Namespace> forbidden) {
    Set<TableIdentifier> tables = new HashSet<>();
    Set<Namespace> seen = new HashSet<>();
    Deque<Namespace> toVisit = new ArrayDeque<>(upstream.namespaces(Namespace.empty()));
    while (!toVisit.isEmpty()) {
      heartbeat.run();
      Namespace namespace = toVisit.pop();
      try {
        if (seen.add(namespace)) {
          tables.addAll(upstream.tables(namespace));
          toVisit.addAll(upstream.namespaces(namespace));
        }
      } catch (JunctionException e) {
        if (!(e.getCause() instanceof ForbiddenException)) {
          throw e;
        }
        forbidden.accept(namespace);
      }
    }
    return tables;
  }

  /**
   * Another table that keeps files at a matching place. The first call loads every table.
   *
   * @throws JunctionException if a table that might be one does not load
   */
  Optional<TableIdentifier> otherTableUsing(Predicate<Location> wanted, TableIdentifier except) {
    if (places == null) {
      Map<TableIdentifier, List<Location>> loaded = new HashMap<>();
      names().forEach(name -> loaded.put(name, placesOf(name)));
      places = loaded;
    }
    Optional<TableIdentifier> found =
        places.entrySet().stream()
            .filter(table -> !table.getKey().equals(except))
            .filter(table -> table.getValue().stream().anyMatch(wanted))
            .map(Map.Entry::getKey)
            .findAny();
    if (found.isEmpty() && !failing.isEmpty()) {
      throw Repairs.refused(
          "The upstream catalog fails to load %s, which may use the same files. Repair or drop that table."
              .formatted(DottedNames.format(failing.get(0))));
    }
    return found;
  }

  /** Why a table cannot be loaded, if asking again would not help. */
  static Optional<String> whyUnloadable(JunctionException failure) {
    Throwable cause = failure.getCause();
    if (cause instanceof Storage.Unreachable) {
      return Optional.ofNullable(cause.getMessage());
    } else if (cause instanceof NotFoundException) {
      return Optional.of("The table's metadata file is missing from storage.");
    } else if (cause instanceof ForbiddenException) {
      return Optional.of("The upstream catalog does not let Junction load the table.");
    }
    return Optional.empty();
  }

  private List<Location> placesOf(TableIdentifier name) {
    heartbeat.run();
    try {
      return upstream.find(name).stream()
          .flatMap(UpstreamTables::placesOf)
          .flatMap(place -> Location.of(place).stream())
          .map(Location::real)
          .toList();
    } catch (JunctionException e) {
      if (whyUnloadable(e).isEmpty()) {
        upstream.ping();
        failing.add(name);
      }
      return List.of();
    }
  }

  /** A table that was registered from another's metadata file, or moved, reads files elsewhere. */
  static Stream<String> placesOf(TableMetadata table) {
    return Stream.of(
            TableDirectories.of(table).stream(),
            Stream.ofNullable(table.metadataFileLocation()),
            table.snapshots().stream().findFirst().map(Snapshot::manifestListLocation).stream())
        .flatMap(places -> places);
  }
}
