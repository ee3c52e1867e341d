package io.junction.ledger;

import io.junction.protocol.PruneReport;
import java.time.Duration;
import java.util.function.IntSupplier;

/** Deletes what has outlived its lifetime, in batches that hold their locks only briefly. */
public final class Pruner {
  private static final int BATCH = 1_000;

  private final Store store;
  private final Duration keyLifetime;
  private final Duration eventLifetime;

  public Pruner(Store store, Duration keyLifetime, Duration eventLifetime) {
    this.store = store;
    this.keyLifetime = keyLifetime;
    this.eventLifetime = eventLifetime;
  }

  public PruneReport prune(Runnable heartbeat) {
    store.intents().pruneRefusals();
    store.auditLog().pruneSightings();
    return new PruneReport(
        all(this::freeKeys, heartbeat),
        all(store.queries()::pruneSome, heartbeat),
        all(() -> store.accessEvents().pruneSome(eventLifetime, BATCH), heartbeat));
  }

  /** The entry stays, and still shows its key. An open entry holds its key however old it is. */
  private int freeKeys() {
    return store
        .db()
        .query(
            h ->
                h.execute(
                    """
        UPDATE operations SET holds_key = false WHERE id IN (
          SELECT id FROM operations WHERE holds_key AND closed_at <= now() - make_interval(secs => ?)
          LIMIT ? FOR NO KEY UPDATE SKIP LOCKED)
        """,
                    keyLifetime.toSeconds(),
                    BATCH));
  }

  private static long all(IntSupplier batch, Runnable heartbeat) {
    long total = 0;
    for (int count = batch.getAsInt(); count > 0; count = batch.getAsInt()) {
      total += count;
      heartbeat.run();
    }
    return total;
  }
}
