package io.junction.simulation;

import io.junction.commit.CommitResult;
import io.junction.commit.Moments;
import io.junction.commit.Publisher;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.write.Verdicts;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** A script, or an open transaction that is committed, rolled back or left to expire. */
final class TransactionRun {
  private final World world;
  private final Nemesis nemesis;
  private final Write transaction;
  private final boolean script;
  private final Function<UUID, Write> statements;
  private int completeRun = -1;

  /** The function makes a new statement for a transaction's id. */
  TransactionRun(World world, Write transaction, Function<UUID, Write> statements) {
    this.world = world;
    this.nemesis = world.nemesis;
    this.transaction = transaction;
    this.script = nemesis.chance(0.5);
    this.statements = statements;
  }

  void run() {
    world.scheduler.spawn(0, this::sendStatements);
    WorkflowRun.run(
        world,
        transaction,
        !script,
        this::land,
        () -> !entry().mayRun() || (isComplete() && !entry().state().takesStatements()));
  }

  private void sendStatements() {
    UUID id = transaction.id();
    int run = runNow();
    long moment =
        nemesis.untilDone(
            () -> world.real(Moments.class).forTransaction(MemoryIndex.WORKSPACE.id()));
    for (int left = nemesis.random.nextInt(1, 4); left > 0 && entry().mayRun(); left--) {
      WorkflowRun.run(world, statements.apply(id), moment);
    }
    completeRun = run;
    if (!script && nemesis.chance(0.95)) {
      Event end = nemesis.chance(0.8) ? new Event.CommitRequested() : new Event.CancelRequested();
      nemesis.untilDone(() -> world.ledger.apply(id, end));
    }
    world.wake(id.toString());
  }

  /** As {@code Landing} does it. */
  private EngineReport land(Claim claim) {
    Operation op = world.ledger.get(transaction.id());
    if (!isComplete() || world.staging.statementsOf(op.id()).stream().anyMatch(Operation::open)) {
      return Verdicts.revoked();
    } else if (world.staging.rowsOf(op).isEmpty()) {
      return new EngineReport.Succeeded(0);
    }
    CommitResult result =
        world
            .real(Publisher.class)
            .publish(
                new Caller.Attempt(transaction.rights(), op, claim.attempt(), List.of(), null));
    if (result instanceof CommitResult.Landed) {
      return new EngineReport.Succeeded(0);
    } else if (result instanceof CommitResult.Refused refused
        && refused.reason() instanceof JunctionException own) {
      if (!script || own.code() != ErrorCode.CONFLICT) {
        return WorkflowRun.rejected();
      }
      restart(claim);
    }
    return result instanceof CommitResult.Unknown ? WorkflowRun.LOST : Verdicts.overtaken();
  }

  private void restart(Claim claim) {
    world.operations.transaction(
        () -> {
          int before = runNow();
          world.ledger.apply(transaction.id(), new Event.Restarted(claim.attempt()));
          if (runNow() > before) {
            world.scheduler.spawn(0, this::sendStatements);
          }
          return before;
        });
  }

  private boolean isComplete() {
    return completeRun == runNow();
  }

  private int runNow() {
    return world.staging.runs.getOrDefault(transaction.id(), 0);
  }

  private Operation entry() {
    return nemesis.atomically(() -> world.ledger.get(transaction.id()));
  }
}
