package io.junction.ledger.operation;

import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The snapshots of its target that an attempt has read. Null stands for a table with none. */
public final class TargetReads {
  /** Why an attempt is stopped whose target has moved. The write runs again. */
  public static final StatementError OVERTAKEN =
      new StatementError(ErrorCode.CONFLICT, "Another commit to the table came first.", null, true);

  private static final long NO_SNAPSHOT = -1;

  private final Database db;

  @Inject
  public TargetReads(Database db) {
    this.db = db;
  }

  /** Called before the attempt is shown this head of main. */
  public void record(UUID id, int attempt, @Nullable Long head) {
    db.run(
        h ->
            h.createUpdate(
                    """
        UPDATE attempts SET heads_read = array_append(heads_read, :head)
        WHERE operation_id = :id AND number = :attempt AND :head <> ALL (heads_read)
        """)
                .bind("head", stored(head))
                .bind("id", id)
                .bind("attempt", attempt)
                .execute());
  }

  /** Whether the attempt was shown this head and no other. */
  public boolean sawOnly(UUID id, int attempt, @Nullable Long head) {
    return db.query(
        h ->
            h.select(
                    "SELECT heads_read = ARRAY[?] FROM attempts WHERE operation_id = ? AND number = ?",
                    stored(head),
                    id,
                    attempt)
                .mapTo(Boolean.class)
                .one());
  }

  /** Called for a write that was overtaken. One that shares its turn reserves nothing. */
  public void reserve(UUID id) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET reserves_target = true WHERE id = ? AND NOT shares_turn AND outcome = 'open'",
                id));
  }

  /**
   * Whether a write that was overtaken is running again. Other engines then leave main alone, or
   * one that commits steadily would overtake every attempt.
   */
  public boolean reserved(Dataset table) {
    return db.query(
        h ->
            h.select(
                    """
        SELECT EXISTS (SELECT FROM operations WHERE workspace_id = ? AND dataset_id = ? AND outcome = 'open'
          AND reserves_target AND attempt_state = 'bound' AND intent <> 'landed'
          AND deadline > clock_timestamp())
        """,
                    table.workspaceId(),
                    table.id())
                .mapTo(Boolean.class)
                .one());
  }

  private static long stored(@Nullable Long head) {
    return head == null ? NO_SNAPSHOT : head;
  }
}
