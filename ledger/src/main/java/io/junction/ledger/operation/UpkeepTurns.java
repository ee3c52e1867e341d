package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** Upkeep's place in a table's queue, and the users' work that it must not get in the way of. */
public final class UpkeepTurns {
  private static final Duration HOLD = Duration.ofSeconds(10);

  private final Database db;

  @Inject
  UpkeepTurns(Database db) {
    this.db = db;
  }

  /**
   * Queues like an append, so that appends pass while it waits for a write that reads the table.
   */
  public void join(UUID id, Dataset table) {
    db.update(
        """
        INSERT INTO targets (operation_id, turn, dataset_id, shares_turn, seq, held_until)
        VALUES (?, ?, ?, true, nextval(pg_get_serial_sequence('operations', 'seq')), clock_timestamp() + make_interval(secs => ?))
        ON CONFLICT (operation_id, turn) DO UPDATE
          SET shares_turn = true, queued = true, seq = excluded.seq, held_until = excluded.held_until
        """,
        id,
        table.id(),
        table.id(),
        HOLD.toSeconds());
  }

  /** Keeps its place. With {@code alone}, appends that come from now on wait too. */
  public void hold(UUID id, boolean alone) {
    db.update(
        "UPDATE targets SET shares_turn = NOT ?, held_until = clock_timestamp() + make_interval(secs => ?) WHERE operation_id = ?",
        alone,
        HOLD.toSeconds(),
        id);
  }

  public void leave(UUID id) {
    db.update("UPDATE targets SET queued = false WHERE operation_id = ?", id);
  }

  /**
   * An open transaction that has written to the table and would lose to a compaction. One that a
   * user's write has overtaken has lost already, or only appends.
   */
  public Optional<UUID> transactionOn(Dataset table) {
    return db.find(
        UUID.class,
        """
        SELECT t.id FROM staged_changes s JOIN operations t ON t.id = s.transaction_id
        WHERE s.request IS NOT NULL AND s.dataset_id = ? AND t.outcome = 'open' AND NOT t.script
          AND NOT EXISTS (SELECT FROM intents i JOIN operations o ON o.id = i.operation_id
            WHERE i.dataset_id = s.dataset_id AND i.stamp > t.moment AND i.main_to IS NOT NULL AND i.request IS NULL
              AND (o.workflow_id IS NOT NULL OR o.writer = 'engine'))
        LIMIT 1
        """,
        table.id());
  }

  /** Whether a commit to the table has passed the fence since the moment, and is not known lost. */
  public boolean committedSince(Dataset table, long moment) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM intents WHERE dataset_id = ? AND stamp > ?)",
        table.id(),
        moment);
  }
}
