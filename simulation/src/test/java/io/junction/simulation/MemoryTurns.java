package io.junction.simulation;

import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState.Stage;
import io.junction.ledger.operation.Turns;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The queues of the tables in memory. */
final class MemoryTurns implements Turns {
  private record Read(UUID operationId, int attempt, UUID datasetId) {}

  private final Map<Read, List<Long>> reads = new HashMap<>();
  private final MemoryTransactions transactions;
  private final MemoryLedger ledger;

  MemoryTurns(MemoryTransactions transactions, MemoryLedger ledger) {
    this.transactions = transactions;
    this.ledger = ledger;
  }

  @Override
  public Optional<UUID> blockerOf(UUID operationId) {
    Operation own = ledger.entries.get(operationId);
    if (own.inTransaction()) {
      // Its client sends one statement at a time.
      return Optional.empty();
    }
    for (Operation older : ledger.entries.values()) {
      if (older.id().equals(operationId)) {
        break;
      } else if (isQueued(older) && conflict(older, own)) {
        return Optional.of(older.id());
      }
    }
    return Optional.empty();
  }

  @Override
  public List<String> freedBy(UUID closedId) {
    return ledger
        .where(
            op ->
                isQueued(op)
                    && op.attempt() == 0
                    && conflict(op, ledger.entries.get(closedId))
                    && blockerOf(op.id()).isEmpty())
        .stream()
        .map(op -> op.id().toString())
        .toList();
  }

  @Override
  public boolean reserved(Dataset table) {
    return ledger
        .where(
            op -> isQueued(op) && op.state().reservesTarget() && op.targets().contains(table.id()))
        .stream()
        .anyMatch(op -> op.state().attempt().stage() == Stage.BOUND && !op.overdue());
  }

  @Override
  public void recordRead(UUID operationId, int attempt, Dataset table, long head) {
    Read read = new Read(operationId, attempt, table.id());
    transactions.run(
        () -> {
          Stream<Long> earlier = reads.getOrDefault(read, List.of()).stream();
          transactions.put(
              reads, read, Stream.concat(earlier, Stream.of(head)).distinct().toList());
          return read;
        });
  }

  @Override
  public List<Long> headsRead(UUID operationId, int attempt, Dataset table) {
    return transactions.run(
        () -> reads.getOrDefault(new Read(operationId, attempt, table.id()), List.of()));
  }

  private static boolean isQueued(Operation op) {
    return op.open() && op.hasWorkflow() && !op.inTransaction();
  }

  private static boolean conflict(Operation one, Operation other) {
    return !(one.sharesTurn() && other.sharesTurn())
        && !Collections.disjoint(one.targets(), other.targets());
  }
}
