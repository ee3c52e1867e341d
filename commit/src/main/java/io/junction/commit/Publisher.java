package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.junction.commit.ChangeSet.TableChange;
import io.junction.commit.undo.LengthLimits;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.StagedChanges.StagedCommit;
import io.junction.ledger.operation.TableIndex;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.types.CheckCompatibility;

/** Lands what a transaction has staged, as one change set. */
public final class Publisher {
  private static final int MAX_TRIES = 4;

  private final Operations operations;
  private final StagedChanges staged;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final StagedFiles files;
  private final Entries entries;
  private final Committer committer;

  @Inject
  Publisher(
      Operations operations,
      StagedChanges staged,
      TableIndex index,
      UpstreamCommits upstream,
      StagedFiles files,
      Entries entries,
      Committer committer) {
    this.operations = operations;
    this.staged = staged;
    this.index = index;
    this.upstream = upstream;
    this.files = files;
    this.entries = entries;
    this.committer = committer;
  }

  /**
   * Lands it under the transaction's own attempt. A {@link CommitResult.Conflict} may pass, and a
   * refusal with the code {@code conflict} will not.
   */
  public CommitResult publish(Caller.Attempt attempt) {
    Map<UUID, List<StagedCommit>> byTable =
        staged.commits(attempt.op().id()).stream()
            .filter(StagedCommit::counts)
            .collect(groupingBy(StagedCommit::datasetId, LinkedHashMap::new, Collectors.toList()));
    for (int tries = 1; ; tries++) {
      List<TableChange> tables = new ArrayList<>();
      try {
        byTable.forEach((id, commits) -> tables.add(changeOf(attempt, id, commits)));
      } catch (JunctionException | ForbiddenException e) {
        if (!Refusals.isRefusal(e)) {
          throw e;
        }
        return new CommitResult.Refused(e);
      }
      CommitResult result = committer.commit(attempt, new ChangeSet(tables, List.of()));
      if (!(result instanceof CommitResult.Conflict) || tries == MAX_TRIES) {
        return result;
      }
    }
  }

  private TableChange changeOf(Caller.Attempt attempt, UUID datasetId, List<StagedCommit> commits) {
    Dataset table =
        index
            .find(datasetId)
            .orElseThrow(
                () -> conflict("A table that the transaction changed was dropped and purged."));
    Commit whole =
        Commit.inOrder(commits.stream().map(commit -> Commit.fromJson(commit.request())).toList());
    if (whole.creates()) {
      return new TableChange(table, List.of(), whole.madeNow());
    } else if (table.state() != Dataset.Stage.LIVE) {
      throw conflict(table.fullName() + " was dropped.");
    }
    TableMetadata current = upstream.load(table);
    if (whole.holdsFor(current)
        && whole.snapshots().get(0).sequenceNumber() == current.lastSequenceNumber() + 1
        && (!whole.updatesOf(MetadataUpdate.SetCurrentSchema.class).isEmpty()
            || canRead(current, commits))) {
      return new TableChange(table, List.of(), whole.madeNow());
    } else if (commits.stream().allMatch(StagedCommit::appends)
        && canRead(current, commits)
        && LengthLimits.allow(asStaged(commits), current)
        && hasSpecs(current, commits)) {
      return new TableChange(table, List.of(), appendAgain(attempt, table, whole, current));
    }
    throw conflict(
        writerOf(whole, current)
            + " changed "
            + table.fullName()
            + " after the transaction had read it.");
  }

  /** It is noted first, so that its files are deleted if it does not land. */
  private Commit appendAgain(
      Caller.Attempt attempt, Dataset table, Commit appends, TableMetadata current) {
    Snapshot snapshot = files.appendAgain(appends.snapshots(), current);
    Commit again = Commit.to(current).addingToMain(current, snapshot);
    try {
      return operations.transaction(
          () -> {
            staged.add(
                entries.lockLive(attempt),
                table,
                new StagedCommit(table.id(), again.toJson(), null, true, false),
                null);
            return again;
          });
    } catch (ForbiddenException fenced) {
      files.delete(snapshot, false);
      throw fenced;
    }
  }

  /** Whether the table, as it is defined now, can read the staged files. */
  private boolean canRead(TableMetadata current, List<StagedCommit> commits) {
    TableMetadata written = asStaged(commits);
    // A replace can give a column a new id, under which these files would hold no value.
    return current.schema().idToName().keySet().containsAll(written.schema().idToName().keySet())
        && CheckCompatibility.readCompatibilityErrors(current.schema(), written.schema()).isEmpty();
  }

  private boolean hasSpecs(TableMetadata current, List<StagedCommit> commits) {
    return current.specsById().containsKey(asStaged(commits).defaultSpecId());
  }

  private TableMetadata asStaged(List<StagedCommit> commits) {
    return files.read(requireNonNull(commits.get(commits.size() - 1).metadataLocation()));
  }

  private static String writerOf(Commit commit, TableMetadata current) {
    Long read = commit.snapshots().get(0).parentId();
    Snapshot first = null;
    for (Snapshot at = current.currentSnapshot();
        at != null && !Objects.equals(at.snapshotId(), read);
        at = at.parentId() == null ? null : current.snapshot(at.parentId())) {
      first = at;
    }
    return Optional.ofNullable(first)
        .or(() -> current.snapshots().stream().filter(commit::displacedBy).findFirst())
        .flatMap(Signature::operationOf)
        .map(id -> "Operation " + id)
        .orElse("Another writer");
  }

  private static JunctionException conflict(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why + " Nothing landed.");
  }
}
