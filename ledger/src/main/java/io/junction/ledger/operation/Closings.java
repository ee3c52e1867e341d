package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Staging;
import io.junction.protocol.Action;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** The compare-and-sets that close an entry. Each is false when its condition no longer holds. */
public final class Closings {
  private static final String CLOSE =
      """
      UPDATE operations o SET attempt_state = 'revoked', waiting = NULL, closed_at = clock_timestamp(), proof = ?,
        step = CASE WHEN EXISTS (SELECT FROM sweeps WHERE operation_id = o.id) THEN 'compensate' ELSE 'close' END,
      """;

  private final Database db;
  private final Ledger ledger;
  private final Staging staging;
  private final Map<Outcome, LongAdder> closed = new ConcurrentHashMap<>();

  public Closings(Database db, Ledger ledger) {
    this.db = db;
    this.ledger = ledger;
    this.staging = new Staging(db);
  }

  /** Needs a landed intent. */
  public boolean committed(UUID id, Proof proof) {
    return counted(
        Outcome.COMMITTED,
        db.query(
                h ->
                    h.execute(
                        CLOSE
                            + """
        outcome = 'committed', snapshot_id = intent_snapshot_id, affected_rows = intent_rows
        WHERE id = ? AND outcome = 'open' AND intent = 'landed'
        """,
                        proof,
                        id))
            == 1);
  }

  /** For a write that did not pass the fence, on its writer's or an admin's word. */
  public boolean committedElsewhere(UUID id, long snapshotId, Proof proof) {
    try {
      return counted(
          Outcome.COMMITTED,
          db.query(
                  h ->
                      h.execute(
                          CLOSE
                              + "outcome = 'committed', snapshot_id = ? WHERE id = ? AND outcome = 'open' AND intent = 'none'",
                          proof,
                          snapshotId,
                          id))
              == 1);
    } catch (JdbiException e) {
      throw Database.isDuplicate(e)
          ? new JunctionException(
              ErrorCode.CONFLICT, "Snapshot " + snapshotId + " is another operation's.", e)
          : e;
    }
  }

  /** Needs no intent, and no attempt after the one that was judged. */
  public boolean noOp(UUID id, int attempt, Proof proof) {
    return withoutLanding(
        Outcome.NO_OP,
        id,
        attempt,
        h ->
            h.execute(
                CLOSE
                    + "outcome = 'no_op', affected_rows = CASE WHEN previewed THEN stopped_rows ELSE ? END WHERE id = ?",
                proof,
                AffectedRows.NONE,
                id));
  }

  /**
   * Needs no intent, and no attempt after the one that was judged. A failure frees the key; a
   * cancellation keeps it, so that a late resend cannot revive the write.
   */
  public boolean aborted(UUID id, int attempt, StatementError error, Proof proof) {
    return withoutLanding(
        Outcome.ABORTED,
        id,
        attempt,
        h ->
            h.execute(
                CLOSE
                    + "outcome = 'aborted', error = ?, holds_key = holds_key AND ?, affected_rows = CASE WHEN ? THEN stopped_rows END WHERE id = ?",
                proof,
                error,
                error.code() == ErrorCode.CANCELLED,
                error.code() == ErrorCode.TOO_MANY_ROWS,
                id));
  }

  /** How many entries this process has closed with an outcome. */
  public long closedAs(Outcome outcome) {
    return closed.getOrDefault(outcome, new LongAdder()).sum();
  }

  /** Notes that a closed entry's staged files are gone. */
  public void compensated(UUID id) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET step = 'close' WHERE id = ? AND step = 'compensate'", id));
  }

  private boolean withoutLanding(Outcome outcome, UUID id, int attempt, Consumer<Handle> close) {
    return counted(
        outcome,
        db.transaction(
            h -> {
              Operation op = ledger.lock(id);
              if (!op.open()
                  || op.intent() != Operation.IntentState.NONE
                  || op.attempt() != attempt) {
                return false;
              }
              if (op.action() == Action.CREATE_TABLE) {
                staging.abandon(id);
              }
              close.accept(h);
              return true;
            }));
  }

  private boolean counted(Outcome outcome, boolean done) {
    if (done) {
      closed.computeIfAbsent(outcome, first -> new LongAdder()).increment();
    }
    return done;
  }
}
