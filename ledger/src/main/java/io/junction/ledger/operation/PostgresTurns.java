package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The queues of the tables in PostgreSQL. */
final class PostgresTurns implements Turns {
  /** The entries that the operation {@code o} has to wait for. */
  private static final String BLOCKERS =
      """
      SELECT older.operation_id FROM targets own JOIN targets older USING (turn)
      WHERE own.operation_id = o.id AND own.queued AND older.queued AND older.seq < own.seq AND NOT (older.shares_turn AND own.shares_turn)
        AND (older.held_until IS NULL OR older.held_until > clock_timestamp())
      ORDER BY older.seq LIMIT 1
      """;

  private final Database db;

  @Inject
  PostgresTurns(Database db) {
    this.db = db;
  }

  @Override
  public Optional<UUID> blockerOf(UUID operationId) {
    return db.find(
        UUID.class,
        "SELECT b.operation_id FROM operations o, LATERAL (" + BLOCKERS + ") b WHERE o.id = ?",
        operationId);
  }

  @Override
  public List<String> freedBy(UUID closedId) {
    return db.list(
        String.class,
        """
        SELECT DISTINCT o.workflow_id FROM targets closed JOIN targets next USING (turn) JOIN operations o ON o.id = next.operation_id
        WHERE closed.operation_id = ? AND next.queued AND next.seq > closed.seq AND o.attempt = 0
          AND NOT (closed.shares_turn AND next.shares_turn) AND NOT EXISTS (
        """
            + BLOCKERS
            + ")",
        closedId);
  }

  @Override
  public boolean reserved(Dataset table) {
    return db.one(
        Boolean.class,
        """
        SELECT EXISTS (SELECT FROM targets t JOIN operations o ON o.id = t.operation_id
          WHERE t.turn = ? AND t.queued AND o.reserves_target AND (o.attempt_state = 'bound' OR o.script) AND o.deadline > clock_timestamp())
        """,
        table.id());
  }

  @Override
  public void recordRead(UUID operationId, int attempt, Dataset table, long head) {
    db.update(
        "INSERT INTO reads VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        operationId,
        attempt,
        table.id(),
        head);
  }

  @Override
  public List<Long> headsRead(UUID operationId, int attempt, Dataset table) {
    return db.list(
        Long.class,
        "SELECT head FROM reads WHERE operation_id = ? AND attempt = ? AND dataset_id = ?",
        operationId,
        attempt,
        table.id());
  }
}
