package io.junction.ledger.crash;

import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Columns;
import io.junction.ledger.db.Database;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** What all workers know of Spark's recent stops, and which suspect is on trial. */
public final class SparkLosses {
  /** A loss counts while its write is open, or else for an hour. One that landed ran to its end. */
  private static final String COUNTS =
      "(o.outcome = 'open' OR (coalesce(o.outcome, 'aborted') = 'aborted' AND l.lost_at > now() - interval '1 hour'))";

  private final Database db;

  public SparkLosses(Database db) {
    this.db = db;
  }

  /** Safe to repeat. It also deletes the losses that count no more. */
  public void record(UUID statementId, Subject subject, String stop, Duration ran) {
    db.run(
        h -> {
          h.execute(
              "INSERT INTO spark_losses (statement_id, stop, workspace_id, principal, ran_millis) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              statementId,
              stop,
              subject.workspace().id(),
              subject.principal(),
              ran.toMillis());
          h.execute(
              """
          DELETE FROM spark_losses WHERE (statement_id, stop) IN (
            SELECT l.statement_id, l.stop FROM spark_losses l LEFT JOIN operations o ON o.id = l.statement_id
            WHERE %s IS NOT TRUE FOR UPDATE OF l SKIP LOCKED)
          """
                  .formatted(COUNTS));
        });
  }

  /** Everybody's losses, oldest first, or none if this principal has never had one. */
  public List<Loss> ifInvolving(Subject subject) {
    return db.query(
        h ->
            h.select(
                    """
        SELECT l.statement_id, l.stop, l.workspace_id, l.principal, l.ran_millis,
          CAST(extract(epoch FROM now() - l.lost_at) * 1000 AS bigint) AS age_millis,
          coalesce(o.outcome = 'open' AND o.intent = 'none' AND NOT l.had_trial AND l.lost_at > now() - interval '10 minutes', false) AS awaits_trial
        FROM spark_losses l LEFT JOIN operations o ON o.id = l.statement_id
        WHERE %s AND EXISTS (SELECT FROM spark_losses WHERE workspace_id = ? AND principal = ?)
        ORDER BY l.lost_at
        """
                        .formatted(COUNTS),
                    subject.workspace().id(),
                    subject.principal())
                .map(Columns.to(Loss.class))
                .list());
  }

  /** Forgets the losses of a statement that has since run to its end. */
  public void clear(UUID statementId) {
    db.run(h -> h.execute("DELETE FROM spark_losses WHERE statement_id = ?", statementId));
  }

  /** False if another statement is on trial. A trial ends by itself after {@code limit}. */
  public boolean beginTrial(UUID statementId, Duration limit) {
    return db.transaction(
        h -> {
          int begun =
              h.execute(
                  """
          INSERT INTO spark_trial AS t (statement_id, ends_at) VALUES (?, now() + make_interval(secs => ?))
          ON CONFLICT (only_row) DO UPDATE SET statement_id = excluded.statement_id, ends_at = excluded.ends_at
          WHERE t.ends_at <= now() OR t.statement_id = excluded.statement_id
          """,
                  statementId,
                  limit.toSeconds());
          if (begun == 1) {
            h.execute(
                "UPDATE spark_losses SET had_trial = true WHERE statement_id = ?", statementId);
          }
          return begun == 1;
        });
  }

  public boolean trialRuns() {
    return db.query(
        h ->
            h.select("SELECT EXISTS (SELECT FROM spark_trial WHERE ends_at > now())")
                .mapTo(Boolean.class)
                .one());
  }

  public void endTrial(UUID statementId) {
    db.run(h -> h.execute("DELETE FROM spark_trial WHERE statement_id = ?", statementId));
  }
}
