package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Whose turn it is on a table. Nothing is stored for it: an operation has the turn when no older
 * workflow entry that conflicts with it is open. Plain appends do not conflict with each other.
 */
public final class Turns {
  private static final String OLDER_CONFLICT =
      """
      SELECT older.id FROM operations older
      WHERE older.turn = o.turn AND older.outcome = 'open' AND older.seq < o.seq
        AND NOT (older.shares_turn AND o.shares_turn)
      """;

  private final Database db;

  @Inject
  public Turns(Database db) {
    this.db = db;
  }

  /** The oldest entry that this one has to wait for. */
  Optional<UUID> blockerOf(UUID operationId) {
    return db.query(
        h ->
            h.select(
                    "SELECT b.id FROM operations o, LATERAL ("
                        + OLDER_CONFLICT
                        + "ORDER BY older.seq LIMIT 1) b WHERE o.id = ?",
                    operationId)
                .mapTo(UUID.class)
                .findOne());
  }

  /** The workflows that were queued behind this closed entry and have the turn now. */
  public List<String> freedBy(UUID closedId) {
    return db.query(
        h ->
            h.select(
                    """
        SELECT o.workflow_id FROM operations closed JOIN operations o ON o.turn = closed.turn
        WHERE closed.id = ? AND o.outcome = 'open' AND o.seq > closed.seq AND o.attempt = 0
          AND NOT (closed.shares_turn AND o.shares_turn) AND NOT EXISTS (
        """
                        + OLDER_CONFLICT
                        + ")",
                    closedId)
                .mapTo(String.class)
                .list());
  }
}
