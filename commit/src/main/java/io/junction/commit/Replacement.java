package io.junction.commit;

import io.junction.commit.rules.CommitRules;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import java.util.List;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Turns another engine's replace of a table into an overwrite of its head. Iceberg's clients remove
 * main and add a snapshot without a parent, whose sequence number no catalog checks. The fence's
 * proof rests on that check, and an undo on the parent.
 */
final class Replacement {
  private Replacement() {}

  /** Any other commit is returned as it is. */
  static Commit asOverwrite(CommitFiles files, Dataset table, Commit commit, TableMetadata base) {
    if (!commit.replaces() || base.currentSnapshot() == null) {
      return commit;
    }
    commit.checkAssertions(base);
    checkOnlyMain(commit, base);
    List<MetadataUpdate> updates =
        commit.updates().stream().filter(update -> !CommitRules.touchesHistory(update)).toList();
    Commit definition = new Commit(commit.requirements(), updates);
    // Before any file is read: the definition says where files may be.
    TableMetadata redefined = CommitRules.check(definition, base, base.location()).applyTo(base);
    // The engine's manifests know a new spec by the id that it had there.
    if (commit.updatesOf(MetadataUpdate.AddPartitionSpec.class).stream()
        .map(add -> add.spec().specId())
        .anyMatch(id -> id != redefined.defaultSpecId() && base.specsById().containsKey(id))) {
      throw Refusals.conflict();
    }
    return definition.addingToMain(base, files.overwrite(table, commit, base, redefined));
  }

  private static void checkOnlyMain(Commit commit, TableMetadata base) {
    var moves = commit.updatesOf(MetadataUpdate.SetSnapshotRef.class);
    List<Long> added = commit.snapshots().stream().map(Snapshot::snapshotId).toList();
    boolean onlyMain =
        moves.stream().allMatch(move -> move.name().equals(SnapshotRef.MAIN_BRANCH))
            && commit.updatesOf(MetadataUpdate.RemoveSnapshotRef.class).stream()
                .allMatch(remove -> remove.name().equals(SnapshotRef.MAIN_BRANCH))
            && commit.updatesOf(MetadataUpdate.RemoveSnapshots.class).isEmpty();
    boolean endsOnLast =
        moves.isEmpty()
            ? added.isEmpty()
            : !added.isEmpty()
                && moves.get(moves.size() - 1).snapshotId() == added.get(added.size() - 1);
    if (!onlyMain || !endsOnLast || added.stream().anyMatch(id -> base.snapshot(id) != null)) {
      throw new JunctionException(
          ErrorCode.VERB_NOT_ALLOWED,
          "A replace may only put new snapshots on main. Change other branches, tags and snapshots in a commit of their own.");
    }
  }
}
