package io.junction.service.write;

import io.junction.commit.Moments;
import io.junction.commit.changes.ReadBudget;
import io.junction.commit.undo.Reversal;
import io.junction.contract.Task;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.EngineReport;
import io.junction.service.gate.Undos;
import jakarta.inject.Inject;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reverses a write, or all of a transaction at once. */
final class UndoJob implements Job {
  private final Undos undos;
  private final ReversalRunner runner;
  private final Transactions transactions;
  private final Moments moments;

  @Inject
  UndoJob(Undos undos, ReversalRunner runner, Transactions transactions, Moments moments) {
    this.undos = undos;
    this.runner = runner;
    this.transactions = transactions;
    this.moments = moments;
  }

  @Override
  public Admissions.Result admit(Request request) {
    Undos.Undo undo = admitted(request);
    try {
      plan(undo, ReadBudget.brief());
    } catch (ReadBudget.Spent tooMuch) {
      // A conflict that shows only after more reading fails the undo when it runs.
    }
    return new Admissions.Result.Write(undo.plan());
  }

  @Override
  public EngineReport run(Run run) {
    Operation op = run.op();
    if (op.editsIndex()) {
      // As in a transaction, a drop must not hide another engine's write from after this moment.
      transactions.fixMoment(transactions.get(op.id()), moments.forTransaction(op.workspaceId()));
    }
    return runner.run(run, () -> plan(admitted(run.request()), ReadBudget.full()));
  }

  private static ReversalRunner.Work plan(Undos.Undo undo, ReadBudget budget) {
    Map<Dataset, Reversal> tables = new LinkedHashMap<>();
    undo.tables()
        .forEach((table, work) -> tables.put(table, Undos.inTable(table, () -> work.plan(budget))));
    return new ReversalRunner.Work(tables, undo.edits());
  }

  private Undos.Undo admitted(Request request) {
    return undos.admit(request.subject(), request.id(), request.task(Task.Undo.class));
  }
}
