package io.junction.service.statement;

import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.WorkflowIds;
import io.junction.service.gate.TransactionGate;
import io.junction.service.write.Workflows;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Ends and lists open transactions. One begins as a statement does. */
public final class TransactionService {
  private final TransactionGate gate;

  private final Ledger ledger;
  private final History history;
  private final StatementService statements;
  private final Workflows workflows;

  @Inject
  TransactionService(
      TransactionGate gate,
      Ledger ledger,
      History history,
      StatementService statements,
      Workflows workflows) {
    this.gate = gate;

    this.ledger = ledger;
    this.history = history;
    this.statements = statements;
    this.workflows = workflows;
  }

  /** The ledger takes the request first, so it holds even while Temporal is unavailable. */
  public CompletableFuture<Statement> commit(Caller caller, String idOrName, Wait wait) {
    UUID id = find(caller, idOrName);
    if (!ledger.apply(id, new Event.CommitRequested()) && ledger.get(id).open()) {
      // The first request's signal may have been lost.
      workflows.wake(WorkflowIds.of(id));
    }
    return statements.get(caller, id, wait);
  }

  /** One that has landed, or whose commit gets there first, stays committed. */
  public CompletableFuture<Statement> rollback(Caller caller, String idOrName, Wait wait) {
    return statements.cancel(caller, find(caller, idOrName), wait);
  }

  public List<Statement> open(Caller caller) {
    return history.openTransactions(caller);
  }

  /** The admin has no workspace, and so finds one only by its id. */
  private UUID find(Caller caller, String idOrName) {
    if (caller instanceof Caller.Member member) {
      return gate.find(member.rights(), idOrName).id();
    }
    return Transactions.asId(idOrName)
        .flatMap(history::findBrief)
        .filter(found -> found.statements() != null && found.transaction() == null)
        .orElseThrow(() -> TransactionGate.notFound(idOrName))
        .id();
  }
}
