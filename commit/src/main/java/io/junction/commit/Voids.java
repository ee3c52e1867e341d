package io.junction.commit;

import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.Optional;
import org.apache.iceberg.Snapshot;

/** The entries of the empty snapshots that take an intent's place, so that it can never land. */
final class Voids {
  private static final String VERB = "VOID";
  private static final Duration LIFETIME = Duration.ofSeconds(15);

  private final Store store;

  Voids(Store store) {
    this.store = store;
  }

  static boolean isOne(Operation op) {
    return op.verb().equals(VERB);
  }

  boolean made(Snapshot snapshot) {
    return store.ledger().withSnapshot(snapshot.snapshotId()).stream().anyMatch(Voids::isOne);
  }

  /** An unresolved one that may have been sent against this operation's intent. */
  Optional<Operation> underWay(Operation op, Dataset table) {
    return store.intents().unresolvedOn(table).stream()
        .filter(other -> isOne(other) && other.createdAt().isAfter(op.createdAt()))
        .findFirst();
  }

  Operation open(Dataset table) {
    return store
        .outside()
        .open(
            new OutsideEntries.Writer(table.workspaceId(), "junction", OutsideEntries.FENCE, null),
            VERB,
            Action.WRITE_DATA,
            table.fullName(),
            table.id(),
            LIFETIME);
  }
}
