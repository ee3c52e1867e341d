package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;

/**
 * Guesses whether another engine is in the middle of a write. Iceberg's client fails by itself if a
 * compaction has removed a file that its UPDATE or DELETE read, and a load is all that the face
 * sees of such a write beforehand.
 */
public final class EngineReads {
  /** How long a load counts as the start of a write. */
  public static final Duration WRITE_TIME = Duration.ofMinutes(10);

  /** An engine that only keeps reading holds a compaction off for this long. */
  public static final Duration MAX_DELAY = Duration.ofHours(1);

  private final Database db;

  @Inject
  EngineReads(Database db) {
    this.db = db;
  }

  /** Iceberg's client loads a table again right after its commit, which begins nothing. */
  public void loaded(Dataset table, String principal) {
    db.update(
        """
        INSERT INTO engine_reads AS r (dataset_id, principal) SELECT id, ? FROM datasets WHERE id = ?
        ON CONFLICT (dataset_id, principal) DO UPDATE SET last_at = now(), appended = false,
          first_at = CASE WHEN r.appended OR r.last_at < now() - make_interval(secs => ?) THEN now() ELSE r.first_at END
        WHERE r.last_at < now() - interval '2 seconds'
        """,
        principal,
        table.id(),
        WRITE_TIME.toSeconds());
  }

  /**
   * An append, which no compaction can fail, ends the wait for a principal that only appends. Any
   * other may have begun its next write already, or begin it from the commit's answer.
   */
  public void committed(Dataset table, String principal, boolean append) {
    db.update(
        """
        INSERT INTO engine_reads AS r (dataset_id, principal, appended, rewrote_at) VALUES (?, ?, ?, CASE WHEN NOT ? THEN now() END)
        ON CONFLICT (dataset_id, principal) DO UPDATE SET last_at = now(), rewrote_at = coalesce(excluded.rewrote_at, r.rewrote_at),
          appended = excluded.appended AND coalesce(r.rewrote_at < now() - interval '7 days', true),
          first_at = CASE WHEN r.appended THEN now() ELSE r.first_at END
        """,
        table.id(),
        principal,
        append,
        append);
  }

  /** The delay starts over for engines that go on reading. */
  public void compacted(Dataset table) {
    db.update("UPDATE engine_reads SET first_at = now() WHERE dataset_id = ?", table.id());
  }

  public boolean mayBeWriting(Dataset table) {
    return db.one(
        Boolean.class,
        """
        SELECT coalesce(min(first_at) > now() - make_interval(secs => ?), false) FROM engine_reads
        WHERE dataset_id = ? AND NOT appended AND last_at > now() - make_interval(secs => ?)
        """,
        MAX_DELAY.toSeconds(),
        table.id(),
        WRITE_TIME.toSeconds());
  }
}
