package io.junction.commit.rules;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.storage.Location;
import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.S3Path;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableDirectories;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/**
 * Keeps another engine from naming foreign files in a table's manifests. Our Spark can read all the
 * storage, and would read them for a writer that may not.
 */
public final class ManifestRules {
  private final Datasets index;
  private final Dataset table;
  private final FileIO io;

  private final TableMetadata after;
  private final List<Location> homes;
  private final Predicate<String> exempt;
  private final Map<List<String>, Boolean> usedByAnother = new HashMap<>();

  ManifestRules(
      Datasets index, FileIO io, Dataset table, TableMetadata after, Predicate<String> exempt) {
    this.exempt = exempt;
    this.index = index;
    this.table = table;
    this.io = io;

    this.after = after;
    this.homes =
        TableDirectories.of(after).stream()
            .flatMap(directory -> Location.of(directory).stream())
            .filter(home -> !home.path().isEmpty())
            .toList();
  }

  /**
   * Reads the manifests that snapshots add, after {@link CommitRules} has passed their commit.
   *
   * @param after the table as the commit leaves it
   * @param exempt the data and delete files that may be anywhere
   */
  public static void check(
      Datasets index,
      FileIO io,
      Dataset table,
      List<Snapshot> snapshots,
      TableMetadata after,
      Predicate<String> exempt) {
    try {
      snapshots.forEach(new ManifestRules(index, io, table, after, exempt)::check);
    } catch (Storage.Unreachable e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST, "The commit cannot be checked: " + e.getMessage(), e);
    } catch (NotFoundException | NoSuchKeyException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "A manifest of this commit is not in storage. Write it first.",
          e);
    }
  }

  private void check(Snapshot snapshot) {
    if (!unchangeable(snapshot.manifestListLocation())) {
      throw outside();
    }
    Snapshot parent = snapshot.parentId() == null ? null : after.snapshot(snapshot.parentId());
    List<ManifestFile> before = parent == null ? List.of() : parent.allManifests(io);
    Set<String> known = before.stream().map(ManifestFile::path).collect(toSet());
    Set<String> foreign = new HashSet<>();
    for (ManifestFile manifest : snapshot.allManifests(io)) {
      if (!known.contains(manifest.path())) {
        if (!unchangeable(manifest.path())) {
          throw outside();
        }
        Manifests.eachFile(
            manifest,
            io,
            file -> {
              if (!inside(file.location()) && !exempt.test(file.location())) {
                foreign.add(file.location());
              }
            });
      }
    }
    // An adopted table may have files elsewhere, and a rewritten manifest names them again.
    for (int i = 0; i < before.size() && !foreign.isEmpty(); i++) {
      Manifests.eachFile(before.get(i), io, file -> foreign.remove(file.location()));
    }
    if (!foreign.isEmpty()) {
      throw outside();
    }
  }

  /** In S3 the face signs no delete under {@code metadata/}, and nothing outside the location. */
  private boolean unchangeable(String manifest) {
    Optional<S3Path> home = S3Path.of(after.location());
    return inside(manifest)
        && S3Path.of(manifest)
            .flatMap(path -> home.filter(h -> h.holds(path) && !h.resolve("metadata").holds(path)))
            .isEmpty();
  }

  boolean inside(String location) {
    return S3Path.of(location).map(S3Path::plain).orElse(true)
        && Location.of(location)
            .filter(file -> homes.stream().anyMatch(home -> ownsIn(home, file)))
            .isPresent();
  }

  /** A link can lead out of a directory, and an adopted table can have its location inside it. */
  private boolean ownsIn(Location home, Location file) {
    return home.holds(file)
        && file.real().path().equals(home.real().path() + file.below(home))
        && !usedByAnother.computeIfAbsent(
            file.directoriesFrom(home), above -> index.anotherAt(above, table));
  }

  private static JunctionException outside() {
    return new JunctionException(
        ErrorCode.VERB_NOT_ALLOWED,
        "A commit's manifests may add only files inside the table's own location, and must be in its metadata directory. Copy the files there first.");
  }
}
