package io.junction.commit.compact;

import io.junction.commit.Draft;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.DeleteFileSet;

/**
 * Some of the data files at the head of main, each with the deletes that Iceberg applies to it.
 *
 * @param chosen by location
 * @param othersDeletes the delete files that apply to the remaining data files
 * @param cutShort whether there were too many to choose them all
 */
public record HeadFiles(
    TableMetadata table,
    List<ManifestFile> manifests,
    Map<String, FileScanTask> chosen,
    DeleteFileSet othersDeletes,
    boolean cutShort) {
  private static final int MAX_FILES = 50_000;

  /** A file that the table lists twice is never chosen: its rows count twice. */
  public static HeadFiles of(TableMetadata table, FileIO io, Predicate<FileScanTask> wanted) {
    return of(table, io, new Draft(table, io).table().newScan().planFiles(), wanted);
  }

  /**
   * A plan's files at a later head. Users' writes wait for this, so without delete files it reads
   * only the manifests that listed them, and the new ones.
   */
  static HeadFiles since(Plan plan, TableMetadata table, FileIO io) {
    Set<String> sources = Planner.locations(plan.groups());
    Predicate<FileScanTask> wanted = task -> sources.contains(Group.location(task));
    Snapshot head = table.currentSnapshot();
    if (head.deleteManifests(io).stream()
        .anyMatch(m -> m.hasAddedFiles() || m.hasExistingFiles())) {
      return of(table, io, wanted);
    }
    Set<String> without = new HashSet<>();
    plan.table().currentSnapshot().dataManifests(io).forEach(m -> without.add(m.path()));
    plan.groups()
        .forEach(
            group -> group.files().forEach(task -> without.remove(task.file().manifestLocation())));
    Iterable<CloseableIterable<FileScanTask>> tasks =
        () ->
            head.dataManifests(io).stream()
                .filter(manifest -> !sources.isEmpty() && !without.contains(manifest.path()))
                .map(manifest -> tasksOf(manifest, table, io))
                .iterator();
    return of(table, io, CloseableIterable.concat(tasks), wanted);
  }

  private static CloseableIterable<FileScanTask> tasksOf(
      ManifestFile manifest, TableMetadata table, FileIO io) {
    String schema = SchemaParser.toJson(table.schema());
    String spec = PartitionSpecParser.toJson(table.spec(manifest.partitionSpecId()));
    ResidualEvaluator all = ResidualEvaluator.unpartitioned(Expressions.alwaysTrue());
    return CloseableIterable.transform(
        ManifestFiles.read(manifest, io, table.specsById()),
        file ->
            new BaseFileScanTask(file.copyWithoutStats(), new DeleteFile[0], schema, spec, all));
  }

  private static HeadFiles of(
      TableMetadata table,
      FileIO io,
      CloseableIterable<FileScanTask> tasks,
      Predicate<FileScanTask> wanted) {
    Map<String, FileScanTask> chosen = new LinkedHashMap<>();
    DeleteFileSet othersDeletes = DeleteFileSet.create();
    Set<String> twice = new HashSet<>();
    boolean cutShort = false;
    try (tasks) {
      for (FileScanTask task : tasks) {
        boolean want = wanted.test(task);
        if (chosen.containsKey(Group.location(task))) {
          twice.add(Group.location(task));
        } else if (want && chosen.size() < MAX_FILES) {
          chosen.put(Group.location(task), task);
          continue;
        }
        cutShort |= want && chosen.size() == MAX_FILES;
        othersDeletes.addAll(task.deletes());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    twice.stream().map(chosen::remove).forEach(task -> othersDeletes.addAll(task.deletes()));
    Snapshot head = table.currentSnapshot();
    return new HeadFiles(
        table, head == null ? List.of() : head.allManifests(io), chosen, othersDeletes, cutShort);
  }

  /** The delete files that still apply once these of the chosen files are gone. */
  DeleteFileSet deletesWithout(Set<String> gone) {
    DeleteFileSet needed = DeleteFileSet.of(othersDeletes);
    chosen.forEach(
        (location, task) -> {
          if (!gone.contains(location)) {
            needed.addAll(task.deletes());
          }
        });
    return needed;
  }

  /** How many of the table's delete files are not among these. */
  long deletesBeyond(DeleteFileSet needed) {
    long all =
        manifests.stream()
            .filter(manifest -> manifest.content() == ManifestContent.DELETES)
            .mapToLong(manifest -> manifest.addedFilesCount() + manifest.existingFilesCount())
            .sum();
    return all - needed.size();
  }
}
