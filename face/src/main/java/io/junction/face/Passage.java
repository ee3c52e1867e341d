package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Commit;
import io.junction.commit.Fence;
import io.junction.commit.Lake;
import io.junction.commit.RowCounts;
import io.junction.commit.RowGuard;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.Store;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a commit through the fence and words the answer. A 4xx makes the client delete the commit's
 * files, so one is given only for a commit that has not landed and never can.
 */
final class Passage {
  private final Lake lake;
  private final Store store;

  Passage(Lake lake) {
    this.lake = lake;
    this.store = lake.store();
  }

  /** Forwards a checked commit under an operation. Returns the table once it has landed. */
  TableMetadata pass(Operation op, int attempt, Dataset table, Commit signed) {
    switch (lake.fence().forward(op, attempt, table, signed, admittedRows(op, attempt, signed))) {
      case YES -> {}
      case FENCED -> throw unlessUnknown(op, Caller.fenced());
      case DATASET_GONE ->
          throw new JunctionException(
              ErrorCode.UNRESOLVED_TABLE, table.fullName() + " was dropped before the commit.");
      case NUMBER_USED -> throw conflict();
    }
    Fence.Resolution resolution = known(lake.fence().resolveAsSender(op.id()));
    Optional<StatementError> refusal = resolution.op().refusedUpstream();
    if (refusal.isPresent()) {
      throw new JunctionException(refusal.get().code(), refusal.get().message());
    }
    Long ours = signed.lastSnapshot().map(Snapshot::snapshotId).orElse(null);
    if (resolution.op().intent() != Operation.IntentState.LANDED
        || !Objects.equals(resolution.op().intentSnapshotId(), ours)) {
      throw conflict();
    }
    // The proof is complete, so the writer's caller need not wait for Spark to tidy up.
    lake.settlement().closeLanded(resolution.op());
    return AppendTarget.trimmed(resolution.op(), tableOf(resolution));
  }

  /**
   * The answer to a commit that repeats one which has landed. Empty if it repeats none.
   *
   * @throws JunctionException if it repeats one that may still land
   */
  Optional<TableMetadata> repeated(Caller caller, Commit commit) {
    for (Operation op : candidates(caller, commit)) {
      Fence.Resolution resolution = known(op.id());
      if (resolution.op().intent() == Operation.IntentState.LANDED
          && Objects.equals(resolution.op().intentSnapshotId(), op.intentSnapshotId())) {
        return Optional.of(tableOf(resolution));
      }
    }
    return Optional.empty();
  }

  /** Whether any operation, of anyone, has taken this commit's snapshot past the fence. */
  boolean passedBefore(Commit commit) {
    return commit
        .lastSnapshot()
        .map(s -> !store.ledger().withSnapshot(s.snapshotId()).isEmpty())
        .orElse(false);
  }

  /** Resolves an operation's intent, or answers "unknown". */
  Fence.Resolution known(UUID operationId) {
    return known(lake.fence().resolve(operationId));
  }

  private static Fence.Resolution known(Fence.Resolution resolution) {
    if (resolution.waiting() != null) {
      throw unknown(resolution.waiting().detail());
    }
    return resolution;
  }

  /** Ends an entry that the face opened for another engine, whose commit it now refuses. */
  void giveUpIfRefused(Operation op, RuntimeException failure) {
    if (FaceErrors.isRefusal(failure)) {
      lake.settlement()
          .giveUp(
              op,
              failure instanceof JunctionException own
                  ? StatementError.of(own.code(), own.detail())
                  : StatementError.of(ErrorCode.CONFLICT, String.valueOf(failure.getMessage())));
    }
  }

  static JunctionException unknown(String why) {
    return new JunctionException(
        ErrorCode.UNAVAILABLE, "The commit's outcome is not known. Keep its files. " + why);
  }

  static CommitFailedException conflict() {
    return new CommitFailedException("Another commit to the table came first.");
  }

  /** The rows that a commit changes, unless they are a reason to refuse it. */
  private @Nullable AffectedRows admittedRows(Operation op, int attempt, Commit commit) {
    if (op.action() == Action.ALTER_TABLE || commit.snapshots().size() > 1) {
      return null;
    }
    Optional<RowCounts> counts = commit.lastSnapshot().map(snapshot -> new RowCounts(op, snapshot));
    if (counts.filter(RowCounts::losesOrDoublesRows).isPresent()) {
      throw new JunctionException(
          ErrorCode.INTERNAL,
          "Spark would have lost or doubled rows that the statement does not match in "
              + op.target()
              + ", so nothing was written. Send it again.");
    } else if (counts.isEmpty() && !op.dryRun()) {
      return null;
    }
    AffectedRows rows = counts.isEmpty() ? AffectedRows.NONE : counts.get().exact();
    if (new RowGuard(store.attempts()).stops(op, attempt, rows)) {
      throw unlessUnknown(
          op, new ForbiddenException("This is a dry run, or it is over its row cap."));
    }
    return rows;
  }

  private RuntimeException unlessUnknown(Operation op, RuntimeException refusal) {
    known(op.id());
    return refusal;
  }

  private List<Operation> candidates(Caller caller, Commit commit) {
    Optional<Snapshot> added = commit.lastSnapshot();
    Caller.Attempting attempt = caller.attempt();
    if (added.isEmpty() && attempt != null) {
      // A client that finds its snapshot behind the head asks to move the branch back to it.
      Long own = attempt.op().intentSnapshotId();
      boolean movesToOwn =
          own != null
              && commit.updatesOf(MetadataUpdate.SetSnapshotRef.class).stream()
                  .anyMatch(ref -> ref.snapshotId() == own);
      return movesToOwn ? List.of(attempt.op()) : List.of();
    }
    Subject subject = caller.subject();
    return added.stream()
        .flatMap(s -> store.ledger().withSnapshot(s.snapshotId()).stream())
        .filter(
            op ->
                op.workspaceId().equals(subject.workspace().id())
                    && op.principal().equals(subject.principal()))
        .filter(
            op -> attempt == null ? mayStillLoad(caller, op) : op.id().equals(attempt.op().id()))
        .toList();
  }

  /** A token that has lost its grants since gets "unknown" from the face, and no metadata. */
  private boolean mayStillLoad(Caller caller, Operation op) {
    Privilege needed =
        op.action() == Action.CREATE_TABLE ? Privilege.TABLE_CREATE : Privilege.TABLE_WRITE_DATA;
    return caller.queryId() == null
        && store
            .datasets()
            .find(requireNonNull(op.datasetId()))
            .filter(table -> caller.rights().has(needed, table))
            .isPresent();
  }

  TableMetadata tableOf(Fence.Resolution landed) {
    TableMetadata seen = landed.table();
    return seen != null
        ? seen
        : lake.upstream()
            .load(store.datasets().find(requireNonNull(landed.op().datasetId())).orElseThrow());
  }
}
