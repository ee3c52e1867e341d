package io.junction.commit;

import io.junction.commit.rules.CommitRules;
import io.junction.commit.rules.ManifestRules;
import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.operation.Operations;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;

/**
 * Puts another engine's append on the new head, if only Junction's upkeep has come between. Not
 * every engine tries again after a conflict, and the rows that it read are still the table's.
 */
public final class OvertakenAppends {
  private final UpstreamCommits upstream;
  private final Operations operations;
  private final Datasets datasets;
  private final Storage storage;
  private final IntentResolver resolver;

  @Inject
  OvertakenAppends(
      UpstreamCommits upstream,
      Operations operations,
      Datasets datasets,
      Storage storage,
      IntentResolver resolver) {
    this.resolver = resolver;
    this.upstream = upstream;
    this.operations = operations;
    this.datasets = datasets;
    this.storage = storage;
  }

  /** Whether it adds one snapshot to main, which calls itself an append. */
  public static boolean isAppend(Commit commit) {
    List<MetadataUpdate.SetSnapshotRef> moves =
        commit.updatesOf(MetadataUpdate.SetSnapshotRef.class);
    return commit.snapshots().size() == 1
        && DataOperations.APPEND.equals(commit.snapshots().get(0).operation())
        && moves.size() == 1
        && commit.movesMain()
        && moves.get(0).snapshotId() == commit.snapshots().get(0).snapshotId()
        && commit.updates().stream().filter(CommitRules::touchesHistory).count() == 2;
  }

  /** The table as it is now, if only upkeep keeps this commit from landing on it. */
  public Optional<TableMetadata> headFor(Dataset table, Commit commit) {
    if (!isAppend(commit)) {
      return Optional.empty();
    }
    resolver.settle(table, MaintenanceEntries::isTask);
    return Optional.of(upstream.load(table))
        .filter(base -> onlyTasksSince(commit.snapshots().get(0), base))
        .filter(withoutSnapshot(commit)::holdsFor);
  }

  /**
   * Empty if it turns out to be no append. The new snapshot has the id of the engine's, by which a
   * resend is known.
   */
  public Optional<Commit> madeOn(TableMetadata base, Dataset table, Commit commit) {
    Snapshot append = commit.snapshots().get(0);
    Commit rest = withoutSnapshot(commit);
    // Before any file is read: the definition says where files may be.
    TableMetadata redefined = CommitRules.check(rest, base, base.location()).applyTo(base);
    ManifestRules.check(datasets, storage.io(), table, List.of(append), redefined, file -> false);
    if (OwnFiles.manifests(append, storage.io()).stream()
        .anyMatch(own -> own.content() != ManifestContent.DATA || own.hasDeletedFiles())) {
      return Optional.empty();
    }
    Draft draft = new Draft(redefined, storage.io());
    draft.useSnapshotId(append.snapshotId());
    AppendFiles again = draft.table().newFastAppend();
    OwnFiles.appendTo(again, append, redefined, storage.io());
    Overwrite.copySummary(append, again);
    return Optional.of(rest.addingToMain(base, again.apply()));
  }

  private static Commit withoutSnapshot(Commit commit) {
    return new Commit(
        commit.requirements().stream().filter(one -> !isAboutMain(one)).toList(),
        commit.updates().stream().filter(one -> !CommitRules.touchesHistory(one)).toList());
  }

  /**
   * No intent loses to a task's, so then no copy of this append has passed the fence. One that was
   * voided is lost for good.
   */
  private boolean onlyTasksSince(Snapshot append, TableMetadata base) {
    Snapshot at = base.currentSnapshot();
    while (at != null
        && operations.withSnapshot(at.snapshotId()).stream().anyMatch(MaintenanceEntries::isTask)) {
      if (Objects.equals(at.parentId(), append.parentId())) {
        return base.snapshot(append.snapshotId()) == null;
      }
      at = at.parentId() == null ? null : base.snapshot(at.parentId());
    }
    return false;
  }

  private static boolean isAboutMain(UpdateRequirement requirement) {
    return requirement instanceof UpdateRequirement.AssertRefSnapshotID ref
        && ref.refName().equals(SnapshotRef.MAIN_BRANCH);
  }
}
