package io.junction.service.write;

import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Transactions;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;

/** Cancels a write, and with a transaction the statements that are running in it. */
public final class Cancellations {
  private final Ledger ledger;
  private final Transactions transactions;
  private final Workflows workflows;

  @Inject
  Cancellations(Ledger ledger, Transactions transactions, Workflows workflows) {
    this.ledger = ledger;
    this.transactions = transactions;
    this.workflows = workflows;
  }

  /** Revokes the attempts. The workflows of a transaction's statements are told. */
  public void record(UUID id) {
    ledger.apply(id, new Event.CancelRequested());
    Operation op = ledger.get(id);
    for (UUID statement : op.isTransaction() ? transactions.running(op) : List.<UUID>of()) {
      ledger.apply(statement, new Event.CancelRequested());
      if (ledger.get(statement).driver() instanceof Driver.Workflow workflow
          && !workflow.equals(op.driver())) {
        workflows.cancel(workflow.id());
      }
    }
  }
}
