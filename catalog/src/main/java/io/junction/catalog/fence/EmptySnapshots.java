package io.junction.catalog.fence;

import io.junction.catalog.upstream.Storage;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Makes snapshots that change no row, for commits that need a sequence number of their own. */
public final class EmptySnapshots {
  private final FileIO io;

  public EmptySnapshots(Storage storage) {
    this.io = storage.io();
  }

  /** The commit with an empty snapshot on main added at its end. Writes the manifest list. */
  public Commit addTo(Commit commit, TableMetadata base) {
    Snapshot snapshot =
        new BaseTable(new Unchanging(commit.applyTo(base), io), "table").newFastAppend().apply();
    SnapshotRef main = base.ref(SnapshotRef.MAIN_BRANCH);
    SnapshotRef kept =
        main != null ? main : SnapshotRef.branchBuilder(snapshot.snapshotId()).build();
    return commit
        .asserting(
            new UpdateRequirement.AssertRefSnapshotID(
                SnapshotRef.MAIN_BRANCH, main == null ? null : main.snapshotId()))
        .updating(
            new MetadataUpdate.AddSnapshot(snapshot),
            new MetadataUpdate.SetSnapshotRef(
                SnapshotRef.MAIN_BRANCH,
                snapshot.snapshotId(),
                kept.type(),
                kept.minSnapshotsToKeep(),
                kept.maxSnapshotAgeMs(),
                kept.maxRefAgeMs()));
  }

  /** Lets Iceberg prepare a snapshot for metadata that it cannot commit to. */
  private record Unchanging(TableMetadata current, FileIO io) implements TableOperations {
    @Override
    public TableMetadata refresh() {
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      throw new UnsupportedOperationException("Commits go through the fence");
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return current.property(
              TableProperties.WRITE_METADATA_LOCATION, current.location() + "/metadata")
          + "/"
          + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(current.location(), Map.of());
    }
  }
}
