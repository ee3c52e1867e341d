package io.junction.commit;

import io.junction.commit.storage.Storage;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Makes snapshots that change no row, for commits that need a sequence number of their own. */
public final class EmptySnapshots {
  private final FileIO io;

  public EmptySnapshots(Storage storage) {
    this.io = storage.io();
  }

  /** The commit with an empty snapshot on main added at its end. Writes the manifest list. */
  public Commit addTo(Commit commit, TableMetadata base) {
    return commit.addingToMain(
        base, new Draft(commit.applyTo(base), io).table().newFastAppend().apply());
  }
}
