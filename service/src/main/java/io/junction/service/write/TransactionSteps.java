package io.junction.service.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Proofs;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Position;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.Transactions;
import io.junction.ledger.operation.Transactions.Transaction;
import io.junction.protocol.NextStep;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The step that tells a transaction's workflow what comes next. All progress is in the ledger. */
public final class TransactionSteps {
  /** How often a script starts over because a name changed under one of its statements. */
  private static final int MAX_RUNS = 10;

  private static final int MAX_SHOWN = 20;

  private final Ledger ledger;
  private final Operations operations;
  private final Transactions transactions;
  private final Scripts scripts;
  private final ScriptStatements statements;
  private final Openings openings;
  private final History history;
  private final Workspaces workspaces;
  private final SqlJob sql;

  @Inject
  TransactionSteps(
      Ledger ledger,
      Operations operations,
      Transactions transactions,
      Scripts scripts,
      ScriptStatements statements,
      Openings openings,
      History history,
      Workspaces workspaces,
      SqlJob sql) {
    this.ledger = ledger;
    this.operations = operations;
    this.transactions = transactions;
    this.scripts = scripts;
    this.statements = statements;
    this.openings = openings;
    this.history = history;
    this.workspaces = workspaces;
    this.sql = sql;
  }

  public NextStep next(UUID id) {
    boolean inWorker = false;
    while (true) {
      Transaction transaction = transactions.get(id);
      Operation op = ledger.get(id);
      if (!transaction.script()) {
        return waitingFor(op, whileOpen(op));
      }
      Transactions.Latest latest = transactions.latest(transaction).orElse(null);
      Statement last = latest == null ? null : history.brief(latest.id());
      int number = latest == null ? 0 : latest.number();
      if (last != null && !last.ended()) {
        return new NextStep(last, number, null, List.of(), op.timeLeft(), inWorker);
      } else if (!op.mayRun()) {
        return waitingFor(op, Optional.empty());
      } else if (last != null && last.error() != null) {
        fail(transaction, number, last.error());
        continue;
      }
      Optional<Waiting> turn = number == 0 ? ledger.turnOf(op) : Optional.empty();
      Scripts.Cut cut = scripts.cut(id);
      if (turn.isPresent() || number == cut.statements().size()) {
        return waitingFor(op, turn);
      }
      inWorker = open(op, transaction, number + 1, cut).filter(Plan::inWorker).isPresent();
    }
  }

  private Optional<Waiting> whileOpen(Operation op) {
    if (!op.mayRun()) {
      return Optional.empty();
    } else if (op.state().takesStatements()) {
      return Optional.of(
          Waiting.of(
              Waiting.Reason.WRITER,
              "It is open until it is committed or rolled back, or until "
                  + op.state().deadline()
                  + "."));
    }
    Optional<UUID> running = transactions.running(op).stream().findFirst();
    if (running.isPresent()) {
      return running.map(
          id -> new Waiting(Waiting.Reason.RETRY, id, "Its statement " + id + " has not ended."));
    }
    transactions.takeTurns(op.id());
    return Optional.empty();
  }

  private NextStep waitingFor(Operation op, Optional<Waiting> why) {
    why.ifPresent(waiting -> ledger.apply(op.id(), new Event.Delayed(waiting)));
    List<Statement.Part> all =
        op.state().takesStatements()
            ? requireNonNull(history.brief(op.id()).statements())
            : List.of();
    return new NextStep(
        null,
        all.size(),
        why.orElse(null),
        all.subList(Math.max(0, all.size() - MAX_SHOWN), all.size()),
        op.timeLeft(),
        false);
  }

  /** Its id follows from its place, so a second run of the step opens nothing. */
  private Optional<Plan> open(Operation op, Transaction script, int number, Scripts.Cut cut) {
    UUID id = ScriptStatements.idOf(script, number);
    UUID root = requireNonNullElse(op.transactionId(), op.id());
    Subject subject = new Subject(workspaces.get(op.workspaceId()), op.principal());
    ScriptStatements.Admitted admitted;
    try {
      admitted = statements.admit(subject, script, root, cut, number);
    } catch (JunctionException e) {
      if (!e.refusal()) {
        throw e;
      }
      failUnlessOpened(script, id, number, StatementError.of(e));
      return Optional.empty();
    }
    Plan plan = admitted.plan();
    WriteRequest write =
        new WriteRequest(id, subject.actor(), null, admitted.request(), script.writer());
    openings.openInScript(subject, write, plan, sql.engine(plan), script);
    if (op.state().waiting() != null) {
      ledger.apply(op.id(), new Event.Delayed(null));
    }
    return Optional.of(plan);
  }

  /** A run of the step that stalled may have asked the gate after its statement had run. */
  private void failUnlessOpened(
      Transaction script, UUID statementId, int number, StatementError error) {
    if (operations.find(statementId).isEmpty()) {
      fail(script, number, error);
    }
  }

  private void fail(Transaction script, int number, StatementError error) {
    // An error without a position needs no start, and so no text.
    Position start =
        error.position() == null
            ? new Position(1, 1)
            : scripts.cut(script.id()).starts().get(number - 1);
    operations.transaction(
        () -> {
          Optional.ofNullable(ledger.get(script.id()).transactionId()).ifPresent(operations::lock);
          Operation op = operations.lock(script.id());
          boolean again =
              error.code() == ErrorCode.CONFLICT && !op.inTransaction() && script.run() < MAX_RUNS;
          return op.mayRun()
              && transactions.get(op.id()).run() == script.run()
              && ledger.apply(
                  op.id(),
                  again
                      ? new Event.Restarted(op.attempt())
                      : new Event.Ended(
                          op.attempt(),
                          error.inStatement(number, start),
                          Proofs.nothingLanded(op)));
        });
  }
}
