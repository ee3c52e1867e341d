package io.junction.bench;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/** Gives a table a long history in less time than its writes would take. */
final class FakeSnapshots {
  private FakeSnapshots() {}

  /** Adds this many snapshots in one commit, each with a copy of the table's first file. */
  static void append(Table table, int snapshots) {
    DataFile first = SnapshotChanges.builderFor(table).build().addedDataFiles().iterator().next();
    Path original = Path.of(URI.create(first.location()).getPath());
    Transaction transaction = table.newTransaction();
    for (int i = 0; i < snapshots; i++) {
      Path copy = original.resolveSibling("copy-" + i + ".parquet");
      Uncheck.run(() -> Files.copy(original, copy));
      transaction
          .newFastAppend()
          .appendFile(DataFiles.builder(table.spec()).copy(first).withPath("file:" + copy).build())
          .commit();
    }
    transaction.commitTransaction();
  }
}
