package io.junction.service.maintenance;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.commit.storage.Manifests;
import io.junction.commit.storage.TableFiles;
import io.junction.commit.upstream.Upstream;
import io.junction.ledger.index.Dataset;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * One table of a {@link CleanLake}.
 *
 * @param face the table as an engine on the face has it
 */
record CleanedTable(CleanLake lake, Dataset dataset, Table face) {
  static final CleanWaits NO_WAITS = new CleanWaits(Duration.ZERO, Duration.ZERO);

  /** The table as the upstream catalog has it now. */
  Table upstream() {
    return lake.bypass.loadTable(Upstream.nameOf(dataset));
  }

  /** Puts a file into the location, and commits nothing. */
  String write(String path) {
    String location = face.location() + "/" + path;
    Uncheck.run(
        () -> {
          try (OutputStream out = lake.storage.io().newOutputFile(location).createOrOverwrite()) {
            out.write(1);
          }
        });
    return location;
  }

  static DataFile data(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFormat("parquet")
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  Snapshot append(String location) {
    face.newFastAppend().appendFile(data(location)).commit();
    return face.currentSnapshot();
  }

  Snapshot delete(String location) {
    face.newDelete().deleteFile(location).commit();
    return face.currentSnapshot();
  }

  /** Removes snapshots from the metadata and deletes nothing, as Trim does. */
  void expire(Snapshot... snapshots) {
    ExpireSnapshots expiry =
        upstream().expireSnapshots().cleanupLevel(ExpireSnapshots.CleanupLevel.NONE);
    List.of(snapshots).forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
    expiry.commit();
    face.refresh();
  }

  TaskRun run(BooleanSupplier wanted) {
    return new TaskRun(dataset, "ed", false, true, wanted);
  }

  TaskResult clean() {
    return clean(NO_WAITS, () -> true);
  }

  TaskResult clean(CleanWaits waits, BooleanSupplier wanted) {
    return lake.get(Clean.class).run(run(wanted), waits);
  }

  boolean has(String location) {
    return lake.storage.io().newInputFile(location).exists();
  }

  Set<String> stored() {
    Set<String> files = new TreeSet<>();
    new TableFiles(lake.storage, face.location())
        .list(file -> files.add(face.location() + file.path()));
    return files;
  }

  Set<String> reachedBy(Snapshot snapshot) {
    Set<String> files = new TreeSet<>(List.of(snapshot.manifestListLocation()));
    for (ManifestFile manifest : Manifests.of(snapshot, face.io())) {
      files.add(manifest.path());
      Manifests.eachFile(manifest, face.io(), file -> files.add(file.location()));
    }
    return files;
  }

  Set<String> reached() {
    Table table = upstream();
    List<String> files = new ArrayList<>(ReachableFileUtil.metadataFileLocations(table, false));
    files.addAll(ReachableFileUtil.statisticsFilesLocations(table));
    table.snapshots().forEach(snapshot -> files.addAll(reachedBy(snapshot)));
    return files.stream().collect(toCollection(TreeSet::new));
  }

  void assertWhole() {
    assertThat(reached()).allMatch(this::has, "is in storage");
  }

  void assertWholeAndTidy() {
    assertThat(stored()).isEqualTo(reached());
  }
}
