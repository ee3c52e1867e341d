package io.junction.commit;

import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.EngineReads;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.ledger.operation.Turns;
import io.junction.ledger.operation.UpkeepTurns;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/** Lands upkeep's commits between users' writes, so that none of those fails for it. */
final class MaintenanceCommits {
  static final Duration MAX_WAIT = Duration.ofSeconds(30);

  /** How long the appends that are running get to finish, once new ones have to wait. */
  private static final Duration APPEND_TIME = Duration.ofMillis(500);

  private static final int MAX_TRIES = 6;

  /**
   * What a task wants to land.
   *
   * @param objection asked last, under the table's lock: why the commit must not land now
   */
  record Work(Function<TableMetadata, Commit> onHead, Supplier<Optional<String>> objection) {}

  /** A conflict that another try at once would meet again. */
  private static class Objection extends CommitFailedException {
    private static final long serialVersionUID = 1L;

    Objection(String why) {
      super("%s", why);
    }
  }

  private static final class TransactionWrites extends Objection {
    private static final long serialVersionUID = 1L;

    TransactionWrites(UUID id) {
      super("The open transaction " + id + " has written to the table.");
    }
  }

  private final Ledger ledger;
  private final Operations operations;
  private final Turns turns;
  private final UpkeepTurns upkeepTurns;
  private final EngineReads engineReads;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final IntentResolver resolver;
  private final Committer committer;

  @Inject
  MaintenanceCommits(
      Ledger ledger,
      Operations operations,
      Turns turns,
      UpkeepTurns upkeepTurns,
      EngineReads engineReads,
      TableIndex index,
      UpstreamCommits upstream,
      IntentResolver resolver,
      Committer committer) {
    this.ledger = ledger;
    this.operations = operations;
    this.turns = turns;
    this.upkeepTurns = upkeepTurns;
    this.engineReads = engineReads;
    this.index = index;
    this.upstream = upstream;
    this.resolver = resolver;
    this.committer = committer;
  }

  CommitResult land(Operation op, Dataset table, Work work, BooleanSupplier wanted) {
    long end = System.nanoTime() + MAX_WAIT.toNanos();
    while (true) {
      CommitResult result = inTurn(op, table, work, wanted);
      if (!(result instanceof CommitResult.Conflict conflict
              && conflict.reason() instanceof TransactionWrites)
          || !awaitTransactions(table, end, wanted)) {
        return result;
      }
    }
  }

  /** Transactions that follow one another leave a short gap. */
  private boolean awaitTransactions(Dataset table, long end, BooleanSupplier wanted) {
    for (int polls = 0; System.nanoTime() - end < 0; polls++) {
      if (polls % 50 == 0 && !wanted.getAsBoolean()) {
        return false;
      } else if (upkeepTurns.transactionOn(table).isEmpty()) {
        return true;
      }
      operations.pause();
    }
    return false;
  }

  private CommitResult inTurn(Operation op, Dataset table, Work work, BooleanSupplier wanted) {
    try {
      upkeepTurns.join(op.id(), table);
      if (!awaitTurn(op, false, MAX_WAIT, wanted)) {
        return gaveWay("A write has the table to itself.");
      }
      awaitTurn(op, true, APPEND_TIME, wanted);
      for (int tries = 1; ; tries++) {
        upkeepTurns.hold(op.id(), true);
        CommitResult result = tryOnce(op, table, work);
        if (!(result instanceof CommitResult.Conflict conflict)
            || conflict.reason() instanceof Objection
            || tries == MAX_TRIES
            || !wanted.getAsBoolean()) {
          return result;
        }
      }
    } finally {
      upkeepTurns.leave(op.id());
      ledger.passTurns(op.id());
    }
  }

  private boolean awaitTurn(Operation op, boolean alone, Duration limit, BooleanSupplier wanted) {
    long end = System.nanoTime() + limit.toNanos();
    for (int polls = 0; ; polls++) {
      if (polls % 50 == 0) {
        upkeepTurns.hold(op.id(), alone);
        if (!wanted.getAsBoolean()) {
          return false;
        }
      }
      if (turns.blockerOf(op.id()).isEmpty()) {
        return true;
      } else if (System.nanoTime() - end > 0) {
        return false;
      }
      operations.pause();
    }
  }

  private CommitResult tryOnce(Operation op, Dataset table, Work work) {
    long moment = operations.nextMoment(table.workspaceId());
    try {
      resolver.settle(table, any -> true);
    } catch (IntentResolver.Unresolved e) {
      return gaveWay("A commit to the table is not settled yet.");
    }
    TableMetadata base = upstream.load(table);
    Commit commit = work.onHead().apply(base);
    if (commit.updates().isEmpty()) {
      return new CommitResult.Landed(List.of());
    }
    CommitResult result =
        committer.commitUpkeep(
            op, table, base, commit, () -> check(op, table, commit, moment, work));
    if (result instanceof CommitResult.Landed && commit.movesMain()) {
      engineReads.compacted(table);
    }
    return result;
  }

  /** Under the table's lock, so that whatever comes later finds upkeep's intent. */
  private void check(Operation op, Dataset table, Commit commit, long moment, Work work) {
    operations.lock(op.id());
    index.lock(table);
    UUID transactionId = upkeepTurns.transactionOn(table).orElse(null);
    if (transactionId != null && commit.movesMain()) {
      throw new TransactionWrites(transactionId);
    }
    work.objection()
        .get()
        .ifPresent(
            why -> {
              throw new Objection(why);
            });
    // No assertion rules out a new tag on a snapshot that goes, or an intent that would lose to it.
    if (upkeepTurns.committedSince(table, moment)) {
      throw Refusals.conflict();
    }
  }

  private static CommitResult gaveWay(String why) {
    return new CommitResult.Conflict(new Objection(why));
  }
}
