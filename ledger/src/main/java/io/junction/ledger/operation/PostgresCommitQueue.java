package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;

/** The queues of commits in PostgreSQL. */
final class PostgresCommitQueue implements CommitQueue {
  private final Database db;

  @Inject
  PostgresCommitQueue(Database db) {
    this.db = db;
  }

  @Override
  public boolean isEmpty(Dataset table) {
    return db.one(
        Boolean.class,
        "SELECT NOT EXISTS (SELECT FROM commit_queue WHERE dataset_id = ? AND held_until > now())",
        table.id());
  }

  @Override
  public boolean join(Dataset table, String writer) {
    return db.one(
        Boolean.class,
        """
        WITH own AS (
          INSERT INTO commit_queue AS q VALUES (?, ?, now(), now() + make_interval(secs => ?))
          ON CONFLICT (dataset_id, writer) DO UPDATE SET held_until = excluded.held_until,
            joined_at = CASE WHEN q.held_until > now() THEN q.joined_at ELSE now() END
          RETURNING *)
        SELECT NOT EXISTS (SELECT FROM commit_queue other JOIN own USING (dataset_id)
          WHERE other.writer <> own.writer AND other.joined_at < own.joined_at AND other.held_until > now())
        """,
        table.id(),
        writer,
        LIFETIME.toSeconds());
  }

  /** It also removes the places of writers that never came back. */
  @Override
  public void leave(Dataset table, String writer) {
    db.update(
        "DELETE FROM commit_queue WHERE (dataset_id = ? AND writer = ?) OR held_until < now() - interval '1 minute'",
        table.id(),
        writer);
  }
}
