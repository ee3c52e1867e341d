package io.junction.commit.undo;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.changes.FileIdentity;
import io.junction.commit.changes.RowReader;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.util.ContentFileUtil;

/** The files that one snapshot added and removed, from its own manifests. */
record FileChanges(Set<FileIdentity> added, Set<FileIdentity> removed, List<DeleteFile> deletes) {
  static FileChanges of(RowReader reader, Snapshot snapshot) {
    reader.budget().spendOnSnapshot();
    // A snapshot keeps the manifests that it has listed, and an undo may hold many thousands.
    Snapshot copy = SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
    SnapshotChanges changes = SnapshotChanges.builderFor(reader.table()).snapshot(copy).build();
    return new FileChanges(
        identities(changes.addedDataFiles()),
        identities(changes.removedDataFiles()),
        Stream.concat(stream(changes.addedDeleteFiles()), stream(changes.removedDeleteFiles()))
            .toList());
  }

  boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty() && deletes.isEmpty();
  }

  /** A delete file that names no single data file may apply to any. */
  boolean mayTouch(Set<FileIdentity> files) {
    return !Collections.disjoint(added, files)
        || !Collections.disjoint(removed, files)
        || deletes.stream()
            .map(ContentFileUtil::referencedDataFile)
            .anyMatch(file -> file == null || files.contains(FileIdentity.of(file)));
  }

  private static Set<FileIdentity> identities(Iterable<DataFile> files) {
    return stream(files).map(file -> FileIdentity.of(file.location())).collect(toSet());
  }

  private static <T> Stream<T> stream(Iterable<T> files) {
    return StreamSupport.stream(files.spliterator(), false);
  }
}
