package io.junction.ledger;

import io.junction.ledger.access.AccessEvents;
import io.junction.ledger.audit.AuditLog;
import io.junction.ledger.db.Database;
import io.junction.ledger.query.Queries;
import io.junction.protocol.PruneReport;
import jakarta.inject.Inject;
import java.util.function.IntSupplier;

/** Deletes what has outlived its lifetime, in batches that hold their locks only briefly. */
public final class Pruner {
  private static final int BATCH = 1_000;

  private final Database db;
  private final AuditLog auditLog;
  private final Queries queries;
  private final AccessEvents accessEvents;
  private final Lifetimes lifetimes;

  @Inject
  public Pruner(
      Database db,
      AuditLog auditLog,
      Queries queries,
      AccessEvents accessEvents,
      Lifetimes lifetimes) {
    this.db = db;
    this.auditLog = auditLog;
    this.queries = queries;
    this.accessEvents = accessEvents;
    this.lifetimes = lifetimes;
  }

  public PruneReport prune(Runnable heartbeat) {
    // No stalled request can have outlived these.
    db.update("DELETE FROM refused_snapshots WHERE at < now() - interval '7 days'");
    auditLog.pruneSightings();
    return new PruneReport(
        all(this::freeKeys, heartbeat),
        all(queries::pruneSome, heartbeat),
        all(() -> accessEvents.pruneSome(lifetimes.accessEvents(), BATCH), heartbeat));
  }

  /** The entry stays, and still shows its key. An open entry holds its key however old it is. */
  private int freeKeys() {
    return db.update(
        """
        UPDATE operations SET holds_key = false WHERE id IN (
          SELECT id FROM operations WHERE holds_key AND closed_at <= now() - make_interval(secs => ?)
          LIMIT ? FOR NO KEY UPDATE SKIP LOCKED)
        """,
        lifetimes.keys().toSeconds(),
        BATCH);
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
