package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.junction.commit.ChangeSet.IndexChange;
import io.junction.commit.CommitChecks.Checked;
import io.junction.commit.rules.CallerRules;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;

/**
 * The only way to land a change, be it SQL, a load, an undo, a purge or another engine's commit:
 * rules, entry, signature, count, cap, fence.
 */
public final class Committer {
  private static final int MAX_METADATA_TRIES = 8;

  private final CommitChecks checks;
  private final Entries entries;
  private final RowLimits rowLimits;
  private final Fence fence;
  private final IntentResolver resolver;
  private final Voids voids;
  private final Refusals refusals;
  private final Settlement settlement;
  private final Stager stager;
  private final SlowWriters slowWriters;

  @Inject
  Committer(
      CommitChecks checks,
      Entries entries,
      RowLimits rowLimits,
      Fence fence,
      IntentResolver resolver,
      Voids voids,
      Refusals refusals,
      Settlement settlement,
      Stager stager,
      SlowWriters slowWriters) {
    this.slowWriters = slowWriters;
    this.stager = stager;
    this.checks = checks;
    this.entries = entries;
    this.rowLimits = rowLimits;
    this.fence = fence;
    this.resolver = resolver;
    this.voids = voids;
    this.refusals = refusals;
    this.settlement = settlement;
  }

  /**
   * Lands a change set under the caller's operation, or under a new one if it has none.
   *
   * @throws RuntimeException after a fault, which says nothing about the outcome
   */
  public CommitResult commit(Caller caller, ChangeSet changes) {
    CommitResult result = commit(caller, changes, false);
    slowWriters.after(caller, changes, result);
    return result;
  }

  /**
   * For a commit that had to wait for a reserved table. It gets its conflict or refusal, and is
   * never forwarded: its engine may have timed out meanwhile, seen the table without it, and
   * deleted its files.
   */
  public CommitResult judgeHeld(Caller caller, ChangeSet changes) {
    return commit(caller, changes, true);
  }

  private CommitResult commit(Caller caller, ChangeSet changes, boolean held) {
    try {
      if (!changes.index().isEmpty()) {
        return changeIndex(caller, changes.index());
      } else if (caller instanceof Caller.Attempt attempt && attempt.op().inTransaction()) {
        return stager.stage(attempt, changes);
      } else if (caller instanceof Caller.Member member) {
        return refusals
            .earlierOutcome(member, changes.commits())
            .orElseGet(() -> commitTables(member, changes, held));
      }
      throw new IllegalArgumentException("Only a workspace's member commits to a table");
    } catch (RuntimeException e) {
      return refusals.refuse(caller, changes.commits(), e);
    }
  }

  /** The index changes in the transaction that closes the entry, so nothing can be unknown. */
  private CommitResult changeIndex(Caller caller, List<IndexChange> changes) {
    CallerRules.requireWriter(caller);
    // A view may be created or replaced under one operation.
    changes.forEach(
        c ->
            CallerRules.requireOpenedFor(
                caller,
                c.action(),
                c.name(),
                c.action() == Action.DEFINE_VIEW ? null : c.datasetId()));
    entries.closeWith(caller, changes);
    return new CommitResult.Landed(List.of());
  }

  private CommitResult commitTables(Caller.Member caller, ChangeSet changes, boolean held) {
    if (caller instanceof Caller.Attempt attempt) {
      if (attempt.op().committing() && resolver.resolve(attempt.op().id()).known().committed()) {
        throw CallerRules.fenced();
      }
      Signature signature = Signature.of(attempt.op());
      return forward(
          attempt.op(),
          attempt.number(),
          checks.check(caller, changes, held),
          table -> signature.sign(checks.withSnapshot(table)));
    }

    List<Checked> tables = checks.check(caller, changes, held);
    for (int tries = 1; ; tries++) {
      if (tables.stream().allMatch(table -> table.commit().updates().isEmpty())) {
        return new CommitResult.Landed(
            tables.stream().map(table -> requireNonNull(table.base())).toList());
      }
      try {
        return forwardForEngine(caller, tables);
      } catch (CommitFailedException lost) {
        // The fence ties a change of metadata to the head of main. Its client did not ask for that,
        // and may not try again.
        if (!Checked.onlyMetadata(tables)
            || tries == MAX_METADATA_TRIES
            || tables.stream().anyMatch(table -> voids.atHeadOf(table.table()))) {
          throw lost;
        }
        slowWriters.after(caller, changes, new CommitResult.Conflict(lost));
        // It keeps the assertions of its first check, so a move of a ref is not tried on a new
        // head.
        tables.forEach(table -> resolver.settle(table.table(), Operation::isTrim));
        tables = checks.check(caller, Checked.asChangeSet(tables), held);
      }
    }
  }

  /** A lease identifies a commit only when it is the only one: a wrong signature reads as proof. */
  private CommitResult forwardForEngine(Caller.Member engine, List<Checked> tables) {
    List<Operation> leases = entries.leasesFor(engine, tables);
    boolean leased = leases.size() == 1;
    Operation op = leased ? leases.get(0) : entries.forCommit(engine, tables);
    Signature signature = new Signature(op.id(), op.principal(), leases.size() > 1);
    try {
      return forward(
          op,
          OperationState.Attempt.FIRST,
          tables,
          table ->
              table.changesOnlyMetadata()
                  ? signature.mark(
                      table.commit(),
                      requireNonNull(table.base()),
                      resolver.unresolvedOn(table.table()))
                  : signature.sign(table.commit()));
    } catch (RuntimeException e) {
      if (!leased) {
        settlement.abortIfRefused(op, e);
      }
      // If another commit took the lease, or it ended, the client's retry goes without it.
      throw leased && e instanceof ForbiddenException ? Refusals.conflict() : e;
    }
  }

  private CommitResult forward(
      Operation op, int attempt, List<Checked> tables, Function<Checked, Commit> sign) {
    List<SignedCommit> signed =
        tables.stream()
            .map(
                table ->
                    table.rows() != null
                        ? new SignedCommit(table.table(), sign.apply(table), table.rows())
                        : RowLimits.counted(op, table.table(), sign.apply(table)))
            .toList();
    rowLimits.enforce(op, attempt, signed);

    return outcomeOf(
        op, signed, fence.forward(op, attempt, signed, () -> checks.requireNoUpkeep(op, signed)));
  }

  /**
   * Lands a commit that a task of upkeep has made from this base.
   *
   * @param check runs in the transaction that stores the intent, and throws a conflict to stop it
   */
  CommitResult commitUpkeep(
      Operation op, Dataset table, TableMetadata base, Commit commit, Runnable check) {
    try {
      Signature signature = Signature.of(op);
      Commit signed =
          commit.snapshots().isEmpty()
              ? signature.mark(commit, base, resolver.unresolvedOn(table))
              : signature.sign(commit.assertingMain(base));
      List<SignedCommit> tables = List.of(new SignedCommit(table, signed, AffectedRows.NONE));
      Runnable checkAndNoteExpiry =
          () -> {
            check.run();
            checks.noteExpiry(table, commit, base);
          };
      return outcomeOf(op, tables, fence.forward(op, op.attempt(), tables, checkAndNoteExpiry));
    } catch (RuntimeException e) {
      return Refusals.resultOf(e);
    }
  }

  private CommitResult outcomeOf(Operation op, List<SignedCommit> tables, Fence.Forwarded sent) {
    switch (sent.receipt().stored()) {
      case YES -> {}
      case FENCED -> {
        // A copy of this request may be the one that is past the fence.
        resolver.resolve(op.id()).known();
        throw CallerRules.fenced();
      }
      case DATASET_GONE ->
          throw new JunctionException(
              ErrorCode.UNRESOLVED_TABLE,
              tables.stream().map(table -> table.table().fullName()).collect(joining(" or "))
                  + " was dropped before the commit.");
      case NUMBER_USED -> throw Refusals.conflict();
    }

    IntentResolver.Resolution resolution = resolver.resolveAsSender(sent);
    Operation now = resolution.known();
    StatementError refusal = now.state().upstreamRefusal();
    if (now.committed()
        && now.state().intentSerial() == sent.receipt().serialOf(op.id())
        && (op.editsIndex() || !now.intents().isEmpty())) {
      return new CommitResult.Landed(op.editsIndex() ? List.of() : resolver.tablesOf(resolution));
    }
    throw refusal == null || now.committed()
        ? Refusals.conflict()
        : new JunctionException(refusal.code(), refusal.message());
  }
}
