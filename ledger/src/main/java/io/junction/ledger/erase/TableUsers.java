package io.junction.ledger.erase;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Finds the operations that write or read a table, for an erasure to wait for. */
public final class TableUsers {
  /** Whether the entry {@code o} writes or reads {@code :table}. */
  static final String USES =
      """
      (o.dataset_id = :table OR :table = ANY (o.source_ids)
        OR EXISTS (SELECT FROM targets t WHERE t.operation_id = o.id AND t.dataset_id = :table)
        OR EXISTS (SELECT FROM intents i WHERE i.operation_id = o.id AND i.dataset_id = :table)
        OR EXISTS (SELECT FROM changed_tables c WHERE c.operation_id = o.id AND c.dataset_id = :table))
      """;

  /** The same, by itself or by one of its statements. */
  private static final String USES_OR_HOLDS =
      "(%s OR EXISTS (SELECT FROM operations part WHERE %s AND %s))"
          .formatted(
              USES,
              "part.id = ANY (ARRAY(SELECT id FROM operations WHERE parent_id = o.id"
                  + " UNION SELECT s.id FROM operations p JOIN operations s ON s.parent_id = p.id WHERE p.parent_id = o.id))",
              USES.replaceAll("\\bo\\.", "part."));

  /**
   * An operation that has not ended.
   *
   * @param openTransaction whether only its caller would end it
   */
  public record User(UUID id, boolean openTransaction) {}

  /** What the writes that landed beside an erasure may have done. */
  public enum Revival {
    NONE,
    /** One could have copied rows from an old snapshot. */
    POSSIBLE,
    /** An undo or restore may have put old files back, whether or not it shows their rows. */
    LIKELY
  }

  private final Database db;

  @Inject
  TableUsers(Database db) {
    this.db = db;
  }

  /**
   * Those up to this place in the ledger that are open, oldest first. A transaction stands for its
   * statements until it ends. Erasures are left out, since they wait for each other in turn.
   */
  public List<User> open(Dataset table, long lastSeq) {
    return select(
        User.class,
        """
        SELECT o.id, o.action = 'transaction' AND NOT o.script AND o.outcome = 'open' AS open_transaction
        FROM operations o
        WHERE o.workspace_id = :workspace AND (o.outcome = 'open' OR o.step = 'compensate') AND NOT o.staged
          AND o.seq <= :last AND o.action != 'erase' AND %s ORDER BY o.seq
        """
            .formatted(USES_OR_HOLDS),
        Map.of("table", table.id(), "workspace", table.workspaceId(), "last", lastSeq));
  }

  /** The ended transactions that used it, and still have staged commits and their files. */
  public List<UUID> untidy(Dataset table) {
    return select(
        UUID.class,
        """
        SELECT o.id FROM operations o WHERE o.id IN (SELECT transaction_id FROM staged_changes WHERE request IS NOT NULL)
          AND o.workspace_id = :workspace AND o.outcome != 'open' AND %s
        """
            .formatted(USES_OR_HOLDS),
        Map.of("table", table.id(), "workspace", table.workspaceId()));
  }

  /** Judges the writes that landed on the table since this DELETE was opened. */
  public Revival revivalSince(Dataset table, UUID delete) {
    List<Boolean> reversals =
        select(
            Boolean.class,
            """
            SELECT DISTINCT o.verb IN ('UNDO', 'RESTORE') FROM operations o
            WHERE o.workspace_id = :workspace AND o.closed_at >= (SELECT created_at FROM operations WHERE id = :delete)
              AND o.outcome = 'committed' AND o.id != :delete AND %s
              AND (o.verb IN ('UNDO', 'RESTORE') OR o.writer = 'engine' OR :table = ANY (o.source_ids))
            """
                .formatted(USES),
            Map.of("table", table.id(), "workspace", table.workspaceId(), "delete", delete));
    return reversals.contains(true)
        ? Revival.LIKELY
        : reversals.isEmpty() ? Revival.NONE : Revival.POSSIBLE;
  }

  private <T> List<T> select(Class<T> type, String sql, Map<String, Object> values) {
    return db.query(h -> Database.rows(h.createQuery(sql).bindMap(values), type).list());
  }
}
