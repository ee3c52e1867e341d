package io.junction.commit;

import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;

/**
 * The last word on a commit that is not to go on. A refusal makes the client delete the commit's
 * files, so one goes out only after every other copy is shut out, and none is found past the fence.
 */
public final class Refusals {
  private static final Map<Class<?>, Integer> STATUSES =
      Map.of(
          ForbiddenException.class,
          403,
          NoSuchWarehouseException.class,
          404,
          NoSuchNamespaceException.class,
          404,
          NoSuchTableException.class,
          404,
          NoSuchViewException.class,
          404,
          AlreadyExistsException.class,
          409,
          NamespaceNotEmptyException.class,
          409,
          CommitFailedException.class,
          409);

  private final Ledger ledger;
  private final Operations operations;
  private final TableIndex index;
  private final IntentResolver resolver;

  @Inject
  Refusals(Ledger ledger, Operations operations, TableIndex index, IntentResolver resolver) {
    this.ledger = ledger;
    this.operations = operations;
    this.index = index;
    this.resolver = resolver;
  }

  /** The status of a refusal in Iceberg's own terms. */
  public static Optional<Integer> statusOf(Exception e) {
    return STATUSES.keySet().stream()
        .filter(type -> type.isInstance(e))
        .findAny()
        .map(STATUSES::get);
  }

  /** Whether a client takes this failure as leave to delete its commit's files. */
  public static boolean isRefusal(Exception e) {
    return e instanceof JunctionException own ? own.refusal() : statusOf(e).isPresent();
  }

  public static CommitFailedException conflict() {
    return new CommitFailedException("%s", Operation.OVERTAKEN.message());
  }

  /** The result of commits that this failure has stopped. A fault is thrown again. */
  public CommitResult refuse(Caller caller, List<Commit> commits, RuntimeException failure) {
    try {
      if (commits.isEmpty() || !isRefusal(failure) || !(caller instanceof Caller.Member member)) {
        return resultOf(failure);
      }
      // After a conflict the client tries again, with the same credential and snapshot id.
      if (!(failure instanceof CommitFailedException)) {
        shutOut(member, commits, failure);
      }
      return earlierOutcome(member, commits).orElseGet(() -> unlessPassed(commits, failure));
    } catch (IntentResolver.Unresolved unresolved) {
      return resultOf(unresolved);
    }
  }

  /**
   * The same for a request whose credential is not valid.
   *
   * @param workspaceId that of the token, if it was valid once. One that never was has no copy
   *     under way
   */
  public CommitResult refuseUnauthenticated(
      Optional<UUID> workspaceId, List<Commit> commits, RuntimeException failure) {
    if (!isRefusal(failure)) {
      throw failure;
    }
    workspaceId.ifPresent(
        workspace -> snapshotIds(commits).forEach(id -> index.shutOut(workspace, id)));
    return unlessPassed(commits, failure);
  }

  /** The result of commits that repeat a change set of this caller's which has landed. */
  Optional<CommitResult> earlierOutcome(Caller.Member caller, List<Commit> commits) {
    List<Long> added = snapshotIds(commits);
    // A client that finds its snapshot behind the head asks to move the branch back to it.
    List<Long> named =
        added.isEmpty() && caller instanceof Caller.Attempt
            ? commits.stream()
                .flatMap(commit -> commit.updatesOf(MetadataUpdate.SetSnapshotRef.class).stream())
                .map(MetadataUpdate.SetSnapshotRef::snapshotId)
                .toList()
            : added;
    for (long snapshotId : named) {
      for (Operation op : operations.withSnapshot(snapshotId)) {
        if (isOwn(caller, op)) {
          IntentResolver.Resolution resolution = resolver.resolve(op.id());
          if (resolution.known().intents().stream()
                  .anyMatch(intent -> Objects.equals(intent.snapshotId(), snapshotId))
              && (caller.gated() || isAllOf(resolution.op(), commits))) {
            return Optional.of(new CommitResult.Landed(resolver.tablesOf(resolution)));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Commits that only overlap an operation's are no repeat of it. */
  private static boolean isAllOf(Operation op, List<Commit> commits) {
    List<Long> landed =
        op.intents().stream().map(Intent::snapshotId).filter(Objects::nonNull).toList();
    return op.intents().size() == commits.size() && landed.containsAll(snapshotIds(commits));
  }

  /** A copy of the request may be stalled before the fence. It must not pass after the refusal. */
  private void shutOut(Caller.Member caller, List<Commit> commits, RuntimeException reason) {
    if (caller instanceof Caller.Attempt attempt) {
      // A reason of our own is final, and becomes the statement's error.
      ledger.apply(
          attempt.op().id(),
          reason instanceof JunctionException own
              ? new Event.Stopped(
                  attempt.number(), StatementError.of(own.code(), own.detail()), null)
              : new Event.Revoked(attempt.number()));
      resolver.resolve(attempt.op().id()).known();
    } else if (caller instanceof Caller.Token) {
      snapshotIds(commits).forEach(id -> index.shutOut(caller.subject().workspace().id(), id));
    }
  }

  private CommitResult unlessPassed(List<Commit> commits, RuntimeException refusal) {
    return snapshotIds(commits).stream().allMatch(id -> operations.withSnapshot(id).isEmpty())
        ? resultOf(refusal)
        : new CommitResult.Unknown(
            "An earlier request brought this snapshot; load the table to see it.");
  }

  /** A token that has lost its grants since gets "unknown", and no metadata. */
  private boolean isOwn(Caller.Member caller, Operation op) {
    if (caller instanceof Caller.Attempt attempt) {
      return op.id().equals(attempt.op().id());
    }
    Privilege needed =
        op.action() == Action.CREATE_TABLE ? Privilege.TABLE_CREATE : Privilege.TABLE_WRITE_DATA;
    return caller instanceof Caller.Token
        && op.workspaceId().equals(caller.subject().workspace().id())
        && op.principal().equals(caller.subject().principal())
        && op.intents().stream()
            .allMatch(
                intent ->
                    index
                        .find(intent.datasetId())
                        .filter(table -> caller.rights().has(needed, table))
                        .isPresent());
  }

  static CommitResult resultOf(RuntimeException failure) {
    if (failure instanceof IntentResolver.Unresolved unresolved) {
      return new CommitResult.Unknown(String.valueOf(unresolved.getMessage()));
    } else if (!isRefusal(failure)) {
      throw failure;
    }
    return failure instanceof CommitFailedException conflict
        ? new CommitResult.Conflict(conflict)
        : new CommitResult.Refused(failure);
  }

  private static List<Long> snapshotIds(List<Commit> commits) {
    return commits.stream()
        .flatMap(commit -> commit.lastSnapshot().stream())
        .map(Snapshot::snapshotId)
        .toList();
  }
}
