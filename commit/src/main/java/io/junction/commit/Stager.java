package io.junction.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.junction.commit.upstream.PartitionNames;
import io.junction.contract.AffectedRows;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.TableIndex;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jspecify.annotations.Nullable;

/**
 * Takes the changes of a transaction's statements, in place of the fence. What an attempt stages
 * counts only once its statement has succeeded, so an attempt that fails needs no undoing.
 */
public final class Stager {
  /** What became of a statement that its engine has run to its end. */
  public enum Finish {
    /** It is staged, or it changes nothing, or its cap or dry run has stopped it. */
    DONE,
    REVOKED,
    TRANSACTION_ENDED
  }

  private final Ledger ledger;
  private final Operations operations;
  private final StagedChanges staged;
  private final CommitChecks checks;
  private final Entries entries;
  private final RowLimits rowLimits;
  private final CommitFiles files;
  private final StagedFiles stagedFiles;
  private final TableIndex index;
  private final PrivateViews views;
  private final IntentResolver resolver;

  @Inject
  Stager(
      Ledger ledger,
      Operations operations,
      StagedChanges staged,
      CommitChecks checks,
      Entries entries,
      RowLimits rowLimits,
      CommitFiles files,
      StagedFiles stagedFiles,
      TableIndex index,
      PrivateViews views,
      IntentResolver resolver) {
    this.views = views;
    this.resolver = resolver;
    this.index = index;
    this.ledger = ledger;
    this.operations = operations;
    this.staged = staged;
    this.checks = checks;
    this.entries = entries;
    this.rowLimits = rowLimits;
    this.files = files;
    this.stagedFiles = stagedFiles;
  }

  /** Whether an attempt has staged anything. */
  public boolean hasStaged(Caller.Attempt attempt) {
    Operation op = attempt.op();
    return op.inTransaction() && op.live(attempt.number()) && !staged.rowsOf(op).isEmpty();
  }

  CommitResult stage(Caller.Attempt attempt, ChangeSet changes) {
    Operation op = attempt.op();
    Dataset table = changes.tables().get(0).table();
    Optional<String> before = staged.metadataOf(attempt.isolation(), table.id());
    Commit given = changes.commits().get(0);
    if (before.isPresent() && repeats(attempt, given, stagedFiles.read(before.get()))) {
      return new CommitResult.Landed(List.of(stagedFiles.read(before.get())));
    }

    CommitChecks.Checked checked;
    try {
      checked = checks.check(attempt, changes, false).get(0);
    } catch (CommitFailedException conflict) {
      // A stalled copy may have been checked before the table moved. Its files are about to go.
      keyOf(given).ifPresent(key -> index.shutOut(op.workspaceId(), key));
      if (!staged.metadataOf(attempt.isolation(), table.id()).equals(before)) {
        throw anotherCopy();
      }
      throw conflict;
    }
    if (checked.base() != null
        && PartitionNames.freedFor(checked.base(), given.updates()).isPresent()) {
      // That renames the partition field, which a commit of several statements cannot do half way.
      throw JunctionException.invalid(
          "Inside a transaction, a column cannot take the name of a partition field of another column. Run this statement by itself.");
    }
    Commit signed =
        new Signature(requireNonNull(op.transactionId()), op.principal(), false)
            .sign(checks.withSnapshot(checked).madeNow());
    boolean hasRows = op.action() != Action.ALTER_TABLE && !signed.snapshots().isEmpty();
    AffectedRows rows = hasRows ? RowLimits.counted(op, table, signed).rows() : AffectedRows.NONE;
    files.sync(signed);
    staged
        .superseded(requireNonNull(op.transactionId()), table.id())
        .ifPresent(stagedFiles::delete);
    TableMetadata after = stagedFiles.write(signed.applyTo(checked.base()));
    var commit =
        new StagedChanges.StagedCommit(
            table.id(), signed.toJson(), after.metadataFileLocation(), op.sharesTurn(), false);
    try {
      boolean stored =
          operations.transaction(
              () -> {
                Operation locked = entries.lockLive(attempt);
                if (keyOf(given).filter(key -> index.isShutOut(op.workspaceId(), key)).isPresent()
                    || !staged.metadataOf(attempt.isolation(), table.id()).equals(before)) {
                  throw anotherCopy();
                }
                if (before.isEmpty() && losesToUpkeep(attempt, checked)) {
                  return false;
                }
                staged.add(locked, table, commit, rows);
                if (signed.creates()) {
                  staged.add(locked, IndexEdit.Change.publishing(table));
                }
                return true;
              });
      if (!stored) {
        resolver.settle(table, other -> other.driver() instanceof Driver.System);
        throw checks.overtaken(attempt);
      }
      return new CommitResult.Landed(List.of(after));
    } catch (ForbiddenException | IntentResolver.Unresolved notStored) {
      stagedFiles.delete(after.metadataFileLocation());
      throw notStored;
    }
  }

  /** Upkeep looks for staged commits under the table's lock, so one of the two finds the other. */
  private boolean losesToUpkeep(Caller.Attempt attempt, CommitChecks.Checked checked) {
    return checked.base() != null
        && index.lockShared(checked.table())
        && views.upkeepFollows(
            attempt.isolation(), checked.table(), ChangeSet.headOf(checked.base()));
  }

  /** Makes what an attempt has staged part of its transaction. */
  public Finish finish(Operation statement, int attempt) {
    return operations.transaction(
        () -> {
          if (!operations.lock(requireNonNull(statement.transactionId())).mayRun()) {
            return Finish.TRANSACTION_ENDED;
          }
          Operation op = operations.lock(statement.id());
          List<@Nullable AffectedRows> changes = staged.rowsOf(op);
          if (op.attempt() != attempt || (!changes.isEmpty() && !op.live(attempt))) {
            return Finish.REVOKED;
          }
          AffectedRows rows = AffectedRows.sum(changes);
          if (!changes.isEmpty() && !rowLimits.stops(op, attempt, rows)) {
            ledger.apply(op.id(), new Event.Staged(attempt, rows));
          }
          return Finish.DONE;
        });
  }

  /** A client tries again under the same snapshot id, and with a new manifest list. */
  private static Optional<Long> keyOf(Commit commit) {
    return commit
        .lastSnapshot()
        .map(
            snapshot ->
                UUID.nameUUIDFromBytes(snapshot.manifestListLocation().getBytes(UTF_8))
                    .getLeastSignificantBits());
  }

  /** Not a refusal, which would have the other copy's files deleted. */
  private static IntentResolver.Unresolved anotherCopy() {
    return new IntentResolver.Unresolved("Another copy of the request was answered first.");
  }

  private boolean repeats(Caller.Attempt attempt, Commit commit, TableMetadata now) {
    return commit
        .lastSnapshot()
        .map(own -> now.snapshot(own.snapshotId()) != null)
        .orElseGet(() -> hasStaged(attempt));
  }
}
