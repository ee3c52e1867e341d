package io.junction.commit.undo;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/** The files that one commit added and removed. */
record FileChanges(
    List<DataFile> data, List<DeleteFile> addedDeletes, List<DeleteFile> removedDeletes) {

  static FileChanges of(Table table, List<Snapshot> snapshots) {
    List<SnapshotChanges> changes =
        snapshots.stream().map(s -> SnapshotChanges.builderFor(table).snapshot(s).build()).toList();
    return new FileChanges(
        changes.stream()
            .flatMap(c -> Stream.concat(stream(c.addedDataFiles()), stream(c.removedDataFiles())))
            .map(DataFile::copyWithoutStats)
            .toList(),
        changes.stream().flatMap(c -> stream(c.addedDeleteFiles())).toList(),
        changes.stream().flatMap(c -> stream(c.removedDeleteFiles())).toList());
  }

  Stream<DeleteFile> deletes() {
    return Stream.concat(addedDeletes.stream(), removedDeletes.stream());
  }

  /**
   * Whether they add, remove or delete rows of one of these data files, or lift one of these
   * deletes.
   */
  boolean touch(
      Map<FileIdentity, DataFile> files,
      Set<String> deletes,
      BiPredicate<DeleteFile, DataFile> hits) {
    return data.stream().anyMatch(file -> files.containsKey(FileIdentity.of(file.location())))
        || addedDeletes.stream().anyMatch(delete -> applies(delete, files, hits))
        || removedDeletes.stream().map(DeleteFile::location).anyMatch(deletes::contains);
  }

  /** A delete file that names no single data file may apply to any in its partition. */
  private static boolean applies(
      DeleteFile delete,
      Map<FileIdentity, DataFile> files,
      BiPredicate<DeleteFile, DataFile> hits) {
    CharSequence referenced = ContentFileUtil.referencedDataFile(delete);
    if (referenced != null) {
      return files.containsKey(FileIdentity.of(referenced));
    }
    return files.values().stream()
        .anyMatch(file -> covers(delete, file) && hits.test(delete, file));
  }

  private static boolean covers(DeleteFile delete, DataFile file) {
    return delete.partition().size() == 0
        || (file.specId() == delete.specId() && file.partition().equals(delete.partition()));
  }

  private static <T> Stream<T> stream(Iterable<T> files) {
    return StreamSupport.stream(files.spliterator(), false);
  }
}
