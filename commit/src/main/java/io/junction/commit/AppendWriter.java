package io.junction.commit;

import io.junction.commit.CommitFiles.NewSnapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.Tasks;

/**
 * Writes the manifests and the manifest list of an append. At the table's threshold it merges the
 * manifests that it remembers, or all of them if those are few.
 */
final class AppendWriter {
  private final KnownManifests known = new KnownManifests();
  private final FileIO io;

  AppendWriter(FileIO io) {
    this.io = io;
  }

  NewSnapshot write(TableMetadata base, List<DataFile> files, Map<String, String> summary) {
    Draft draft = new Draft(base, io);
    List<ManifestFile> before = known.takeHeadOf(base, io);
    int threshold = thresholdOf(base);
    Map<ManifestFile, List<DataFile>> merged = Map.of();
    if (before.size() + 1 >= threshold) {
      merged = known.filesIn(before, base);
      if (merged.size() < Math.max(2, threshold / 2)) {
        return writeMergingAll(draft, files, summary);
      }
      known.forget(merged.keySet().stream().map(ManifestFile::path).toList());
    }
    AppendSnapshot append =
        Draft.inThisThread(new AppendSnapshot(draft, files, summary, before, merged));
    Snapshot snapshot = append.apply();
    known.remember(base, snapshot, append);
    return new NewSnapshot(snapshot, draft.written());
  }

  /** What cannot be deleted is left to Clean. */
  void delete(List<String> files) {
    known.forget(files);
    Tasks.foreach(files).suppressFailureWhenFinished().run(io::deleteFile);
  }

  /** At how many manifests they are merged. */
  private static int thresholdOf(TableMetadata table) {
    return table.propertyAsBoolean(
            TableProperties.MANIFEST_MERGE_ENABLED, TableProperties.MANIFEST_MERGE_ENABLED_DEFAULT)
        ? table.propertyAsInt(
            TableProperties.MANIFEST_MIN_MERGE_COUNT,
            TableProperties.MANIFEST_MIN_MERGE_COUNT_DEFAULT)
        : Integer.MAX_VALUE;
  }

  private NewSnapshot writeMergingAll(
      Draft draft, List<DataFile> files, Map<String, String> summary) {
    AppendFiles append = Draft.inThisThread(draft.table().newAppend());
    files.forEach(append::appendFile);
    summary.forEach(append::set);
    Snapshot snapshot = append.apply();
    // Iceberg writes the new files' manifest before it merges that with others.
    Set<String> used = new HashSet<>(Set.of(snapshot.manifestListLocation()));
    snapshot.allManifests(io).forEach(manifest -> used.add(manifest.path()));
    delete(draft.written().stream().filter(file -> !used.contains(file)).toList());
    return new NewSnapshot(snapshot, draft.written().stream().filter(used::contains).toList());
  }
}
