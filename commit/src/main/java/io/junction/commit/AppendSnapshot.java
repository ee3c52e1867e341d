package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.BaseOverwriteFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RollingManifestWriter;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Writes an {@code append} snapshot without reading a file. Iceberg's own appends read the head's
 * manifest list and each manifest that they merge. Its overwrite is the only public class through
 * which a snapshot can be written.
 */
final class AppendSnapshot extends BaseOverwriteFiles {
  private final List<DataFile> files;
  private final List<ManifestFile> before;
  private final Map<ManifestFile, List<DataFile>> merged;
  private final SnapshotSummary.Builder counts = SnapshotSummary.builder();
  private final Map<ManifestFile, List<DataFile>> added = new LinkedHashMap<>();
  private final List<ManifestFile> after = new ArrayList<>();

  /**
   * Takes the head's manifests.
   *
   * @param merged those of them that become one, with the files that each has added. They are of
   *     the table's default partitioning
   */
  AppendSnapshot(
      Draft draft,
      List<DataFile> files,
      Map<String, String> summary,
      List<ManifestFile> before,
      Map<ManifestFile, List<DataFile>> merged) {
    super("table", draft);
    this.files = files;
    this.before = before;
    this.merged = merged;
    summary.forEach(counts::set);
    counts.setPartitionSummaryLimit(
        draft
            .current()
            .propertyAsInt(
                TableProperties.WRITE_PARTITION_SUMMARY_LIMIT,
                TableProperties.WRITE_PARTITION_SUMMARY_LIMIT_DEFAULT));
  }

  /** What its manifest list holds, except for the numbers that the list assigns. */
  List<ManifestFile> manifests() {
    return after;
  }

  /** The manifests of its new files, unless the files of one partitioning needed several. */
  Map<ManifestFile, List<DataFile>> added() {
    return added;
  }

  @Override
  protected String operation() {
    return DataOperations.APPEND;
  }

  @Override
  protected Map<String, String> summary() {
    return counts.build();
  }

  @Override
  public List<ManifestFile> apply(TableMetadata base, Snapshot head) {
    files.stream()
        .collect(groupingBy(DataFile::specId))
        .forEach((id, some) -> Uncheck.run(() -> add(requireNonNull(base.spec(id)), some)));
    if (!merged.isEmpty()) {
      Uncheck.run(() -> merge(base.spec()));
    }
    before.stream().filter(manifest -> !merged.containsKey(manifest)).forEach(after::add);
    counts.merge(buildManifestCountSummary(after, merged.size()));
    return after;
  }

  private void add(PartitionSpec spec, List<DataFile> some) throws IOException {
    RollingManifestWriter<DataFile> writer = newRollingManifestWriter(spec);
    try (writer) {
      for (DataFile file : some) {
        counts.addedFile(spec, file);
        writer.add(file);
      }
    }
    List<ManifestFile> written = writer.toManifestFiles();
    after.addAll(written);
    if (written.size() == 1) {
      added.put(written.get(0), some);
    }
  }

  private void merge(PartitionSpec spec) throws IOException {
    RollingManifestWriter<DataFile> writer = newRollingManifestWriter(spec);
    try (writer) {
      merged.forEach(
          (from, some) -> {
            long number = from.sequenceNumber();
            some.forEach(file -> writer.existing(file, from.snapshotId(), number, number));
          });
    }
    after.addAll(writer.toManifestFiles());
  }
}
