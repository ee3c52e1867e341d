package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.service.StepCancelled;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** Which upstream tables name a file in the locations that one purge is about to empty. */
final class FileUsers {
  private final UpstreamGateway upstream;
  private final FileIO io;
  private final Runnable heartbeat;
  private final Map<Location, Set<TableIdentifier>> users = new HashMap<>();
  private final Map<TableIdentifier, String> unreadable = new HashMap<>();
  private final Set<String> forbiddenNamespaces = new HashSet<>();
  private boolean scanned;

  FileUsers(UpstreamGateway upstream, FileIO io, Set<Location> due, Runnable heartbeat) {
    this.upstream = upstream;
    this.io = io;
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
      Throwable cause = e instanceof JunctionException && e.getCause() != null ? e.getCause() : e;
      if (!(e instanceof JunctionException && isGone(cause))) {
        unreadable.put(name, cause.toString());
      }
    }
  }

  private void scan(TableIdentifier name, TableMetadata table) {
    Consumer<String> note = place -> Location.of(place).ifPresent(at -> note(name, at.real()));
    UpstreamTables.placesOf(table).forEach(note);
    Set<String> seen = new HashSet<>();
    boolean whole = true;
    for (Snapshot snapshot : table.snapshots()) {
      Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(note);
      // A snapshot keeps the list that it has read, and a long history's would fill the heap.
      Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
      List<ManifestFile> manifests = new ArrayList<>();
      whole &=
          unlessGone(
              snapshot.manifestListLocation(), () -> manifests.addAll(copy.allManifests(io)));
      for (ManifestFile manifest : manifests) {
        if (seen.add(manifest.path())) {
          note.accept(manifest.path());
          Runnable read = () -> Manifests.eachFile(manifest, io, f -> note.accept(f.location()));
          whole &= unlessGone(manifest.path(), read);
        }
      }
    }
    // An expiry may have removed what was loaded, while newer manifests name the same files.
    long version = table.lastUpdatedMillis();
    if (!whole
        && upstream.find(name).filter(now -> now.lastUpdatedMillis() != version).isPresent()) {
      unreadable.put(name, "it changed while it was read");
    }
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

  /** False if the file is no longer in storage, and so names nothing. */
  private boolean unlessGone(String file, Runnable read) {
    heartbeat.run();
    try {
      read.run();
      return true;
    } catch (RuntimeException e) {
      // Hadoop also reports a file that the worker may not open as not found.
      if (!isGone(e)
          || !Location.of(file).flatMap(Location::onDisk).map(Files::notExists).orElse(true)) {
        throw e;
      }
      return false;
    }
  }

  private static boolean isGone(Throwable failure) {
    return failure instanceof NoSuchKeyException
        || (failure instanceof NotFoundException && !(failure instanceof Storage.Unreachable));
  }
}
