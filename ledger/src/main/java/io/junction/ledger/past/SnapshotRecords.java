package io.junction.ledger.past;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/**
 * The rows that keep trimmed snapshots. Every call goes by an index, so none slows down as a
 * table's past grows. Times are milliseconds since 1970.
 */
public final class SnapshotRecords {
  /** The end of a snapshot's time while a branch or tag still names it. */
  public static final long STILL_NAMED = Long.MAX_VALUE;

  private static final int DELETED_AT_ONCE = 5_000;

  /**
   * One snapshot.
   *
   * @param headUntil when it was last the head of a branch or tag
   * @param halfway whether its own operation went on from it
   * @param changesColumns whether its undo needs the data files from before it as they are
   */
  public record Row(
      long snapshotId,
      @Nullable Long parentId,
      long sequenceNumber,
      long headUntil,
      boolean halfway,
      boolean changesColumns,
      String json) {}

  /** A snapshot's time as the head of main, without its end. */
  public record Head(long snapshotId, long headSince, long headUntil) {}

  private final Database db;

  @Inject
  public SnapshotRecords(Database db) {
    this.db = db;
  }

  /**
   * May be repeated. Leaves out what has been forgotten. False, with nothing added, while another
   * engine may be deleting the files of every snapshot that leaves the metadata.
   */
  public boolean add(UUID table, List<Row> rows, List<Head> heads) {
    return db.transaction(
        handle -> {
          long horizon = raiseHorizon(table, 0);
          if (!rows.isEmpty() && engineIsExpiring(table)) {
            return false;
          }
          PreparedBatch snapshots =
              handle.prepareBatch(
                  """
                  INSERT INTO trimmed_snapshots AS t VALUES (?, ?, ?, ?, ?, ?, ?, ?)
                  ON CONFLICT (dataset_id, snapshot_id) DO UPDATE
                  SET head_until = excluded.head_until, halfway = t.halfway OR excluded.halfway
                  WHERE excluded.head_until > t.head_until
                  """);
          for (Row row : rows) {
            if (row.headUntil() >= horizon) {
              snapshots
                  .bind(0, table)
                  .bind(1, row.snapshotId())
                  .bind(2, row.parentId())
                  .bind(3, row.sequenceNumber())
                  .bind(4, row.headUntil())
                  .bind(5, row.halfway())
                  .bind(6, row.changesColumns())
                  .bind(7, row.json())
                  .add();
            }
          }
          snapshots.execute();
          PreparedBatch log =
              handle.prepareBatch(
                  "INSERT INTO trimmed_heads VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING");
          heads.stream()
              .filter(head -> head.headUntil() >= horizon)
              .forEach(h -> log.add(table, h.headUntil(), h.headSince(), h.snapshotId()));
          log.execute();
          return true;
        });
  }

  /** Adds snapshots that tags or branches named at a time, unless that time is forgotten. */
  public void addNamed(UUID table, List<Row> rows, long seenAt) {
    db.inTransaction(
        handle -> {
          if (seenAt >= raiseHorizon(table, 0)) {
            add(table, rows, List.of());
          }
        });
  }

  /** Starts the retention of the snapshots that no branch or tag names any more. */
  public void release(UUID table, Collection<Long> stillNamed, long now) {
    db.update(
        "UPDATE trimmed_snapshots SET head_until = ? WHERE dataset_id = ? AND head_until = ? AND snapshot_id <> ALL (?)",
        now,
        table,
        STILL_NAMED,
        array(stillNamed));
  }

  /** Forgets the oldest of what ended before a time. Returns how many snapshots went. */
  public int forgetSome(UUID table, long before) {
    return db.transaction(
        handle -> {
          raiseHorizon(table, before);
          deleteSome("trimmed_heads", table, before);
          return deleteSome("trimmed_snapshots", table, before);
        });
  }

  /** Forgets every snapshot, and refuses any that ended before now from then on. */
  public void forgetAll(UUID table, long now) {
    db.inTransaction(
        handle -> {
          raiseHorizon(table, now);
          db.update("DELETE FROM trimmed_heads WHERE dataset_id = ?", table);
          db.update("DELETE FROM trimmed_snapshots WHERE dataset_id = ?", table);
        });
  }

  /** A snapshot and its ancestors, newest first, as far as they are recorded without a gap. */
  public List<Row> ancestors(UUID table, long snapshotId, int limit) {
    return db.list(
        Row.class,
        """
        WITH RECURSIVE line AS (
          SELECT *, 1 AS depth FROM trimmed_snapshots WHERE dataset_id = ? AND snapshot_id = ?
          UNION ALL
          SELECT parent.*, depth + 1 FROM line, LATERAL (
            SELECT * FROM trimmed_snapshots
            WHERE dataset_id = line.dataset_id AND snapshot_id = line.parent_id LIMIT 1) parent
          WHERE depth < ?)
        SELECT * FROM line ORDER BY depth
        """,
        table,
        snapshotId,
        limit);
  }

  /** The rows after a sequence number and id, in that order. */
  public List<Row> after(UUID table, long sequenceNumber, long snapshotId, int limit) {
    return db.list(
        Row.class,
        """
        SELECT * FROM trimmed_snapshots WHERE dataset_id = ? AND (sequence_number, snapshot_id) > (?, ?)
        ORDER BY sequence_number, snapshot_id LIMIT ?
        """,
        table,
        sequenceNumber,
        snapshotId,
        limit);
  }

  public Optional<Row> lastColumnChange(UUID table) {
    return db.find(
        Row.class,
        "SELECT * FROM trimmed_snapshots WHERE dataset_id = ? AND changes_columns ORDER BY sequence_number DESC LIMIT 1",
        table);
  }

  /** The first head of main that lasted beyond a time. It may have begun after that time. */
  public Optional<Head> firstHeadBeyond(UUID table, long time) {
    return db.find(
        Head.class,
        "SELECT * FROM trimmed_heads WHERE dataset_id = ? AND head_until > ? ORDER BY head_until LIMIT 1",
        table,
        time);
  }

  /** The earliest time at which a recorded snapshot stopped being a head. */
  public Optional<Long> earliestEnd(UUID table) {
    return db.find(
        Long.class,
        """
        (SELECT head_until FROM trimmed_snapshots WHERE dataset_id = ? AND head_until < ? ORDER BY head_until LIMIT 1)
        UNION ALL (SELECT head_until FROM trimmed_heads WHERE dataset_id = ? ORDER BY head_until LIMIT 1)
        ORDER BY head_until LIMIT 1
        """,
        table,
        STILL_NAMED,
        table);
  }

  public long countEndedBefore(UUID table, long time) {
    return db.one(
        Long.class,
        "SELECT count(*) FROM trimmed_snapshots WHERE dataset_id = ? AND head_until < ?",
        table,
        time);
  }

  public long countBesides(UUID table, Collection<Long> snapshotIds) {
    return db.one(
        Long.class,
        "SELECT count(*) FROM trimmed_snapshots WHERE dataset_id = ? AND snapshot_id <> ALL (?)",
        table,
        array(snapshotIds));
  }

  /**
   * Makes way for another engine's expiry of some snapshots. False, with nothing changed, if others
   * have been trimmed, or are recorded because they are about to be.
   */
  public boolean removeUnlessTrimmed(
      UUID table, Collection<Long> inMetadata, Collection<Long> expiring) {
    return db.transaction(
        handle -> {
          raiseHorizon(table, 0);
          if (db.one(
              Boolean.class,
              """
              SELECT EXISTS (SELECT FROM trimmed_snapshots WHERE dataset_id = ? AND snapshot_id <> ALL (?))
                OR EXISTS (SELECT FROM trimmed_heads WHERE dataset_id = ? AND snapshot_id <> ALL (?))
              """,
              table,
              array(inMetadata),
              table,
              array(expiring))) {
            return false;
          }
          db.update(
              "UPDATE trim_horizons SET engine_expiry_at = now() WHERE dataset_id = ?", table);
          db.update("DELETE FROM trimmed_heads WHERE dataset_id = ?", table);
          db.update(
              "DELETE FROM trimmed_snapshots WHERE dataset_id = ? AND snapshot_id = ANY (?)",
              table,
              array(expiring));
          return true;
        });
  }

  private boolean engineIsExpiring(UUID table) {
    return db.one(
        Boolean.class,
        "SELECT coalesce(engine_expiry_at > now() - interval '5 minutes', false) FROM trim_horizons WHERE dataset_id = ?",
        table);
  }

  private int deleteSome(String from, UUID table, long before) {
    return db.update(
        """
        DELETE FROM %1$s WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM %1$s WHERE dataset_id = ? AND head_until < ? ORDER BY head_until LIMIT ?))
        """
            .formatted(from),
        table,
        before,
        DELETED_AT_ONCE);
  }

  /** Also locks it, so that adding and forgetting take turns. */
  private long raiseHorizon(UUID table, long time) {
    return db.one(
        Long.class,
        """
        INSERT INTO trim_horizons AS h VALUES (?, ?) ON CONFLICT (dataset_id)
        DO UPDATE SET forgotten_before = greatest(h.forgotten_before, excluded.forgotten_before)
        RETURNING forgotten_before
        """,
        table,
        time);
  }

  private static long[] array(Collection<Long> ids) {
    return ids.stream().mapToLong(Long::longValue).toArray();
  }
}
