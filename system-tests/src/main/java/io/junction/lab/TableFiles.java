package io.junction.lab;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;

/** Walks the files that an Iceberg table refers to. */
final class TableFiles {
  private final Table table;
  private final Set<String> seen = new HashSet<>();
  private final List<String> missing = new ArrayList<>();

  private TableFiles(Table table) {
    this.table = table;
  }

  /** The manifest lists, manifests, data files and delete files of any snapshot that are gone. */
  static List<String> missing(Table table, Collection<Snapshot> trimmed) {
    return walk(table, table.snapshots()).visitAll(trimmed).missing;
  }

  /** The same files whether they are gone or not, and the metadata and statistics files. */
  private static Set<String> referenced(Table table, Collection<Snapshot> trimmed) {
    Set<String> all = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    all.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    all.addAll(walk(table, table.snapshots()).visitAll(trimmed).seen);
    return all;
  }

  /** Those of some snapshots, whether they are gone or not. */
  static Set<String> reachedBy(Table table, Collection<Snapshot> snapshots) {
    return walk(table, snapshots).seen;
  }

  /** Those of the files that the table does not refer to. */
  static List<Path> unreferenced(Table table, Collection<Snapshot> trimmed, List<Path> files) {
    Set<String> names =
        referenced(table, trimmed).stream().map(FilenameUtils::getName).collect(toSet());
    // Hadoop keeps a file's checksum beside it.
    return files.stream()
        .filter(
            file ->
                !names.contains(
                    file.getFileName().toString().replaceFirst("^\\.(.*)\\.crc$", "$1")))
        .toList();
  }

  private static TableFiles walk(Table table, Iterable<Snapshot> snapshots) {
    return new TableFiles(table).visitAll(snapshots);
  }

  private TableFiles visitAll(Iterable<Snapshot> snapshots) {
    for (Snapshot snapshot : snapshots) {
      if (newAndPresent(snapshot.manifestListLocation())) {
        snapshot.allManifests(table.io()).forEach(this::visit);
      }
    }
    return this;
  }

  /** Whether the table has the snapshot, or had it before it was expired. */
  static boolean everHeld(Table table, long snapshotId) {
    TableMetadata current = ((HasTableOperations) table).operations().current();
    return table.snapshot(snapshotId) != null
        || current.previousFiles().stream()
            .map(TableMetadata.MetadataLogEntry::file)
            .filter(file -> exists(table, file))
            .map(file -> TableMetadataParser.read(table.io(), file))
            .anyMatch(earlier -> earlier.snapshot(snapshotId) != null);
  }

  private static boolean exists(Table table, String location) {
    try {
      return table.io().newInputFile(location).exists();
    } catch (NotFoundException e) {
      return false;
    }
  }

  private void visit(ManifestFile manifest) {
    if (!newAndPresent(manifest.path())) {
      return;
    }
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      files.forEach(file -> newAndPresent(file.location()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Notes the file if it is missing. */
  private boolean newAndPresent(String location) {
    if (!seen.add(location)) {
      return false;
    }
    boolean present = exists(table, location);
    if (!present) {
      missing.add(location);
    }
    return present;
  }
}
