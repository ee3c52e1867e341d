package io.junction.service.write;

import io.junction.ledger.erase.Erasures;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Cancels a write, and with a transaction or an erasure the statements that it is running. */
public final class Cancellations {
  private final Ledger ledger;
  private final Transactions transactions;
  private final Workflows workflows;
  private final Operations operations;

  @Inject
  Cancellations(
      Ledger ledger, Transactions transactions, Workflows workflows, Operations operations) {
    this.operations = operations;
    this.ledger = ledger;
    this.transactions = transactions;
    this.workflows = workflows;
  }

  /** Revokes the attempts. The workflows of a transaction's statements are told. */
  public void record(UUID id) {
    ledger.apply(id, new Event.CancelRequested());
    Operation op = ledger.get(id);
    for (UUID statement : runningUnder(op)) {
      ledger.apply(statement, new Event.CancelRequested());
      if (ledger.get(statement).driver() instanceof Driver.Workflow workflow
          && !workflow.equals(op.driver())) {
        workflows.cancel(workflow.id());
      }
    }
  }

  private List<UUID> runningUnder(Operation op) {
    if (op.action() == Action.ERASE) {
      return IntStream.rangeClosed(1, Erasures.MAX_ROUNDS)
          .mapToObj(round -> Erasures.deleteId(op.id(), round))
          .filter(delete -> operations.find(delete).filter(Operation::open).isPresent())
          .toList();
    }
    return op.isTransaction() ? transactions.running(op) : List.of();
  }
}
