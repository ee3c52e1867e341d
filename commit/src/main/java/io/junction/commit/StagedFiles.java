package io.junction.commit;

import com.google.inject.ImplementedBy;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The work on files that a transaction needs. */
@ImplementedBy(StoredStagedFiles.class)
public interface StagedFiles {
  /** Writes and syncs a private metadata file. The engine's executors read it too. */
  TableMetadata write(TableMetadata metadata);

  TableMetadata read(String location);

  /** One snapshot on the table's head that adds all the files which these appends add. */
  Snapshot appendAgain(List<Snapshot> appends, TableMetadata table);

  /** Deletes what a snapshot wrote. Safe to repeat, also after a stop half way. */
  void delete(Snapshot snapshot, boolean withRows);

  void delete(String location);
}
