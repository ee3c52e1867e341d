package io.junction.commit;

import com.google.inject.ImplementedBy;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The work on files that a commit needs. */
@ImplementedBy(StoredFiles.class)
public interface CommitFiles {
  /**
   * One table's commit.
   *
   * @param base null for a create
   * @param replaces whether it was made from a {@link Replacement}
   */
  record Part(Dataset table, Commit commit, @Nullable TableMetadata base, boolean replaces) {}

  /** A snapshot that has not landed, with the manifests and the list that were written for it. */
  record NewSnapshot(Snapshot snapshot, List<String> metadataFiles) {}

  /** Writes a snapshot after the head, under a new id, which adds these files. */
  NewSnapshot append(TableMetadata base, List<DataFile> files, Map<String, String> summary);

  /** Deletes what was written for a snapshot that can never land. Its data files stay. */
  void discard(NewSnapshot lost);

  /** Syncs data files before their commit does, if that would keep others waiting. */
  void syncIfLarge(List<DataFile> files);

  /**
   * Checks and syncs the files of another engine's change set, before any deadline runs for it.
   *
   * @return by dataset, the changed rows that the files tell
   */
  Map<UUID, AffectedRows> admit(List<Part> parts);

  /** Another engine's commit without its statistics, if the table is being erased. */
  Commit besideErasure(Dataset table, Commit commit);

  /** An intent outlasts a power cut and can land after it, so its files must be on disk first. */
  void sync(Commit commit);

  /** Stores an intent, unless one of its commits names a file that Clean has condemned. */
  Intents.Receipt unlessCleaned(
      Operation op, List<UpstreamCommits.Update> updates, Supplier<Intents.Receipt> store);

  /**
   * The commit with a snapshot on main at its end, which changes no row and uses up a sequence
   * number.
   */
  Commit withEmptySnapshot(Commit commit, TableMetadata base);

  /**
   * A snapshot after the head that holds only the rows of another engine's replace.
   *
   * @param redefined the base with the replace's definition
   */
  Snapshot overwrite(Dataset table, Commit replace, TableMetadata base, TableMetadata redefined);

  void deleteAll(String location);
}
