package io.junction.ledger.crash;

import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** What all workers know of Spark's recent stops, and which suspect is on trial. */
public final class EngineLosses {
  /** How soon a stop must follow for a statement that Spark was left with to have a part in it. */
  private static final String LATELY = "l.lost_at > now() - interval '2 minutes'";

  /** A stop's losses are kept for an hour, and while any write that it cut short is open. */
  private static final String KEPT =
      """
      CASE WHEN l.unconfirmed THEN %s ELSE l.lost_at > now() - interval '1 hour' OR l.stop IN (
        SELECT s.stop FROM spark_losses s JOIN operations w ON w.id = s.statement_id WHERE w.outcome = 'open') END
      """
          .formatted(LATELY);

  private final Database db;

  @Inject
  public EngineLosses(Database db) {
    this.db = db;
  }

  /** Records a statement that a stop cut short. Safe to repeat. */
  public void record(UUID statementId, Subject subject, String stop, Duration ran) {
    insert(statementId, subject, stop, ran, /* unconfirmed= */ false);
    confirm(stop);
  }

  /** Records a statement that Spark was left with. It is forgotten unless a stop follows soon. */
  public void recordUnconfirmed(UUID statementId, Subject subject, String start, Duration ran) {
    insert(statementId, subject, start, ran, /* unconfirmed= */ true);
  }

  /** Also deletes expired losses. */
  private void insert(
      UUID statementId, Subject subject, String stop, Duration ran, boolean unconfirmed) {
    db.update(
        """
          INSERT INTO spark_losses AS l (statement_id, stop, workspace_id, principal, ran_millis, unconfirmed) VALUES (?, ?, ?, ?, ?, ?)
          ON CONFLICT (statement_id, stop) DO UPDATE
          SET ran_millis = excluded.ran_millis, lost_at = now(), unconfirmed = l.unconfirmed AND excluded.unconfirmed, cleared = false
          """,
        statementId,
        stop,
        subject.workspace().id(),
        subject.principal(),
        ran.toMillis(),
        unconfirmed);
    db.update(
        """
          DELETE FROM spark_losses WHERE (statement_id, stop) IN (
            SELECT l.statement_id, l.stop FROM spark_losses l WHERE NOT %s FOR UPDATE OF l SKIP LOCKED)
          """
            .formatted(KEPT));
  }

  /** The server with this start has stopped, so what it was lately left with is lost too. */
  public void confirm(String start) {
    db.update(
        "UPDATE spark_losses l SET unconfirmed = false WHERE unconfirmed AND stop = ? AND "
            + LATELY,
        start);
  }

  /**
   * Everybody's losses, oldest first, or none if the subject's workspace has none. Writes that went
   * on to succeed are left out, or any three restarts would hold a busy writer back.
   */
  public List<Loss> ifInvolving(Subject subject) {
    return db.list(
        Loss.class,
        """
        WITH kept AS (
          SELECT l.*, o.outcome = 'open' AND o.intent = 'none' AS runs_again
          FROM spark_losses l LEFT JOIN operations o ON o.id = l.statement_id
          WHERE coalesce(o.outcome, 'aborted') IN ('open', 'aborted') AND %s)
        SELECT l.statement_id, l.stop, l.workspace_id, l.principal, l.ran_millis, l.unconfirmed, l.cleared,
          CAST(extract(epoch FROM now() - l.lost_at) * 1000 AS bigint) AS age_millis,
          coalesce(l.runs_again AND NOT l.had_trial AND NOT l.cleared AND l.lost_at > now() - interval '10 minutes', false) AS awaits_trial
        FROM kept l WHERE EXISTS (SELECT FROM kept WHERE workspace_id = ?)
        ORDER BY l.lost_at
        """
            .formatted(KEPT),
        subject.workspace().id());
  }

  /**
   * Notes that a statement has run to its end on the server with this start. If it had lost that
   * same server, it lost only its connection, which is forgotten.
   */
  public void clear(UUID statementId, String start) {
    db.update(
        "DELETE FROM spark_losses WHERE statement_id = ? AND stop = ? AND NOT unconfirmed",
        statementId,
        start);
    db.update("UPDATE spark_losses SET cleared = true WHERE statement_id = ?", statementId);
  }

  /** False if another statement is on trial. A trial ends by itself after {@code limit}. */
  public boolean beginTrial(UUID statementId, Duration limit) {
    return db.transaction(
        h -> {
          boolean begun =
              db.tryUpdate(
                  """
          INSERT INTO spark_trial AS t (statement_id, ends_at) VALUES (?, now() + make_interval(secs => ?))
          ON CONFLICT (only_row) DO UPDATE SET statement_id = excluded.statement_id, ends_at = excluded.ends_at
          WHERE t.ends_at <= now() OR t.statement_id = excluded.statement_id
          """,
                  statementId,
                  limit.toSeconds());
          if (begun) {
            h.execute(
                "UPDATE spark_losses SET had_trial = true WHERE statement_id = ?", statementId);
          }
          return begun;
        });
  }

  public boolean trialRuns() {
    return db.one(Boolean.class, "SELECT EXISTS (SELECT FROM spark_trial WHERE ends_at > now())");
  }

  /** Ends the statement's trial, if it has one, after {@code delay} at the latest. */
  public void endTrial(UUID statementId, Duration delay) {
    db.update(
        "UPDATE spark_trial SET ends_at = least(ends_at, now() + make_interval(secs => ?)) WHERE statement_id = ?",
        delay.toSeconds(),
        statementId);
  }
}
