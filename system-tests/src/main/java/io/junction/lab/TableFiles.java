package io.junction.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
  static List<String> missing(Table table) {
    return walk(table).missing;
  }

  /** The same files whether they are gone or not, and the metadata files. */
  static Set<String> referenced(Table table) {
    Set<String> all = new HashSet<>(ReachableFileUtil.metadataFileLocations(table, false));
    all.addAll(walk(table).seen);
    return all;
  }

  private static TableFiles walk(Table table) {
    TableFiles walk = new TableFiles(table);
    for (Snapshot snapshot : table.snapshots()) {
      if (walk.newAndPresent(snapshot.manifestListLocation())) {
        snapshot.allManifests(table.io()).forEach(walk::visit);
      }
    }
    return walk;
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
