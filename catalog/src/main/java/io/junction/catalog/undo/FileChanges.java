package io.junction.catalog.undo;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/** The files that one snapshot added and removed. */
record FileChanges(
    List<DataFile> data, List<DeleteFile> addedDeletes, List<DeleteFile> removedDeletes) {

  static FileChanges of(Table table, Snapshot snapshot) {
    SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
    return new FileChanges(
        Stream.concat(stream(changes.addedDataFiles()), stream(changes.removedDataFiles()))
            .map(DataFile::copyWithoutStats)
            .toList(),
        stream(changes.addedDeleteFiles()).toList(),
        stream(changes.removedDeleteFiles()).toList());
  }

  Stream<DeleteFile> deletes() {
    return Stream.concat(addedDeletes.stream(), removedDeletes.stream());
  }

  /**
   * Whether they add, remove or delete rows of one of these data files, or lift one of these
   * deletes.
   */
  boolean touch(Map<FileIdentity, DataFile> files, Set<String> deletes) {
    return data.stream().anyMatch(file -> files.containsKey(FileIdentity.of(file.location())))
        || addedDeletes.stream().anyMatch(delete -> mayApply(delete, files))
        || removedDeletes.stream().map(DeleteFile::location).anyMatch(deletes::contains);
  }

  /** A delete file that names no single data file may apply to any in its partition. */
  private static boolean mayApply(DeleteFile delete, Map<FileIdentity, DataFile> files) {
    CharSequence referenced = ContentFileUtil.referencedDataFile(delete);
    if (referenced != null) {
      return files.containsKey(FileIdentity.of(referenced));
    }
    return files.values().stream()
        .anyMatch(
            file ->
                delete.partition().size() == 0
                    || (file.specId() == delete.specId()
                        && file.partition().equals(delete.partition())));
  }

  private static <T> Stream<T> stream(Iterable<T> files) {
    return StreamSupport.stream(files.spliterator(), false);
  }
}
