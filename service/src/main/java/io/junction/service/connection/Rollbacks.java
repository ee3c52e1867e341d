package io.junction.service.connection;

import io.junction.ledger.connection.StoredConnections;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.WorkflowIds;
import io.junction.service.write.Cancellations;
import io.junction.service.write.Workflows;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Rolls back the transactions of connections, also of those whose worker has died. */
public final class Rollbacks {
  private final StoredConnections stored;
  private final Operations operations;
  private final Cancellations cancellations;
  private final Workflows workflows;

  @Inject
  Rollbacks(
      StoredConnections stored,
      Operations operations,
      Cancellations cancellations,
      Workflows workflows) {
    this.stored = stored;
    this.operations = operations;
    this.cancellations = cancellations;
    this.workflows = workflows;
  }

  /** A row goes last, so that a rollback that fails is tried again. */
  public void sweepLostConnections(Runnable heartbeat) {
    if (stored.lost().isEmpty()) {
      return;
    }
    // After an outage of PostgreSQL, live workers look silent too until their next heartbeat.
    for (long second = 0; second < 3 * Connections.HEARTBEAT.toSeconds(); second++) {
      heartbeat.run();
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    for (StoredConnections.Lost lost : stored.lost()) {
      heartbeat.run();
      Optional.ofNullable(lost.transactionId()).ifPresent(this::rollBack);
      stored.deleteIfLost(lost.id());
    }
  }

  /**
   * Returns the entry as the ledger has it afterwards, or nothing if it never opened. Unless that
   * is committing or committed, nothing of it can land.
   */
  Optional<Operation> rollBack(UUID transaction) {
    Optional<Operation> entry = operations.find(transaction);
    if (entry.filter(Operation::open).isEmpty()) {
      return entry;
    }
    cancellations.record(transaction);
    workflows.cancel(WorkflowIds.of(transaction));
    return operations.find(transaction);
  }
}
