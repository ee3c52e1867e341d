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
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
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
    Map<String, FileScanTask> chosen = new LinkedHashMap<>();
    DeleteFileSet othersDeletes = DeleteFileSet.create();
    Set<String> twice = new HashSet<>();
    boolean cutShort = false;
    try (CloseableIterable<FileScanTask> tasks =
        new Draft(table, io).table().newScan().planFiles()) {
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
