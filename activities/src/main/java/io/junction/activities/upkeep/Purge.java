package io.junction.activities.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.catalog.Lake;
import io.junction.catalog.fence.Proofs;
import io.junction.catalog.upstream.Upstream;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.workflows.upkeep.PurgeWorkflow;
import io.junction.workflows.write.Action;
import java.time.Duration;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes dropped tables for good. An adopted table only leaves the index. */
public final class Purge implements PurgeWorkflow.Step {
  private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

  private final Lake lake;
  private final Store store;
  private final Duration retention;

  public Purge(Lake lake, Duration retention) {
    this.lake = lake;
    this.store = lake.store();
    this.retention = retention;
  }

  @Override
  public int purge() {
    return Pulse.step(
        heartbeat -> {
          int purged = 0;
          for (UUID id : store.dropped().condemn(retention)) {
            heartbeat.run();
            purged += store.datasets().find(id).filter(this::purge).isPresent() ? 1 : 0;
          }
          return purged;
        });
  }

  /** The dataset goes last, so that a purge that fails is tried again and leaves no orphan. */
  private boolean purge(Dataset dataset) {
    try {
      if (!dataset.isView() && !dataset.adopted()) {
        lake.upstream().dropIfPresent(Upstream.nameOf(dataset));
        lake.storage().deleteAll(requireNonNull(dataset.location()));
      }
      store.db().inTransaction(h -> forget(dataset));
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Dataset {} is not purged yet: {}", dataset.id(), e.toString());
      return false;
    }
  }

  private void forget(Dataset dataset) {
    store.datasets().forget(dataset);
    if (!dataset.isView()) {
      Operation op =
          store
              .outside()
              .open(
                  new OutsideEntries.Writer(dataset.workspaceId(), "junction", "purge", null),
                  "PURGE TABLE",
                  Action.DROP_TABLE,
                  dataset.fullName(),
                  dataset.id(),
                  Duration.ofMinutes(1));
      store.intents().landInIndex(op.id());
      store.closings().committed(op.id(), Proofs.landed(op));
    }
  }
}
