package io.junction.ledger.maintenance;

import static java.util.Objects.requireNonNullElse;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the schedule has to look at. One is due when it was written, when its settings
 * changed, or at the time that its last pass asked for. No other table is ever looked at.
 */
public final class MaintenanceQueue {
  /**
   * The passes at once in a deployment. A workspace gets one fewer, so that others have a share.
   */
  static final int MAX_PASSES = 4;

  private static final Duration LEASE = Duration.ofSeconds(45);

  /** Keeps a task that asks for "now" again and again from spinning. */
  private static final Duration MIN_PAUSE = Duration.ofSeconds(5);

  /** From 20 seconds to an hour. */
  private static final String BACK_OFF =
      "now() + make_interval(secs => least(20 * 2 ^ least(failures, 10), 3600))";

  /** The right to look after one table, until it is finished or its lease runs out. */
  public record Pass(UUID datasetId, UUID passId) {}

  /** What is known of a table's passes. */
  public record Status(@Nullable Instant maintainedAt, @Nullable String lastError) {}

  private final Database db;

  @Inject
  public MaintenanceQueue(Database db) {
    this.db = db;
  }

  /** Makes the tables due that were marked since the last call. */
  public void collect() {
    db.inTransaction(
        h -> {
          lock();
          db.update(
              """
              WITH marked AS (DELETE FROM maintenance_marks RETURNING dataset_id)
              INSERT INTO maintenance_queue AS q (dataset_id, due_at, writes)
              SELECT dataset_id, now(), count(*) FROM marked JOIN policies USING (dataset_id) WHERE scheduled GROUP BY dataset_id
              ON CONFLICT (dataset_id) DO UPDATE SET due_at = least(q.due_at, now()), writes = q.writes + excluded.writes
              """);
        });
  }

  /**
   * The table that has waited longest, if there is room for another pass. Each write counts as ten
   * seconds of waiting, so that a busy table passes a backlog of quiet ones. A pass that died
   * counts as a failure, since its table may be the cause.
   */
  public Optional<Pass> claim() {
    return db.transaction(
        h -> {
          lock();
          return db.find(
              Pass.class,
              """
              WITH running AS MATERIALIZED (
                SELECT workspace_id FROM maintenance_queue JOIN datasets ON id = dataset_id WHERE leased_until > now())
              UPDATE maintenance_queue SET pass_id = ?, leased_until = now() + make_interval(secs => ?), due_at = NULL, writes = 0,
                retry_at = %s, failures = failures + (leased_until IS NOT NULL)::int
              WHERE (SELECT count(*) FROM running) < ? AND dataset_id = (
                SELECT dataset_id FROM maintenance_queue JOIN datasets d ON d.id = dataset_id
                WHERE (leased_until <= now() OR (leased_until IS NULL AND due_at <= now())) AND coalesce(retry_at <= now(), true)
                  AND (SELECT count(*) FROM running WHERE workspace_id = d.workspace_id) < ?
                ORDER BY least(due_at, leased_until) - make_interval(secs => 10 * least(writes, 360)) LIMIT 1)
              RETURNING dataset_id, pass_id
              """
                  .formatted(BACK_OFF),
              UUID.randomUUID(),
              LEASE.toSeconds(),
              MAX_PASSES,
              MAX_PASSES - 1);
        });
  }

  /** False if another pass has taken over, or the schedule is to leave the table alone by now. */
  public boolean renew(Pass pass) {
    return db.tryUpdate(
        """
        UPDATE maintenance_queue q SET leased_until = now() + make_interval(secs => ?)
        WHERE dataset_id = ? AND pass_id = ? AND (SELECT scheduled FROM policies WHERE dataset_id = q.dataset_id)
        """,
        LEASE.toSeconds(),
        pass.datasetId(),
        pass.passId());
  }

  /** Ends a pass that worked. The table stays due if it was written meanwhile. */
  public void finish(Pass pass, @Nullable Instant nextDue) {
    db.update(
        """
        UPDATE maintenance_queue SET pass_id = NULL, leased_until = NULL, failures = 0, retry_at = NULL, last_error = NULL,
          due_at = least(due_at, CASE WHEN ? THEN greatest(?, now() + make_interval(secs => ?)) END)
        WHERE dataset_id = ? AND pass_id = ?
        """,
        nextDue != null,
        requireNonNullElse(nextDue, Instant.EPOCH).atOffset(ZoneOffset.UTC),
        MIN_PAUSE.toSeconds(),
        pass.datasetId(),
        pass.passId());
  }

  /**
   * Ends a pass that is to be made again.
   *
   * @param outage whether a service was away, which is not the table's fault and lengthens no pause
   */
  public void fail(Pass pass, String error, boolean outage) {
    db.update(
        """
        UPDATE maintenance_queue SET pass_id = NULL, leased_until = NULL, due_at = now(), last_error = ?,
          retry_at = %s, failures = failures + ?
        WHERE dataset_id = ? AND pass_id = ?
        """
            .formatted(BACK_OFF),
        error,
        outage ? 0 : 1,
        pass.datasetId(),
        pass.passId());
  }

  /** Notes that tasks have run to their end, on the schedule or on demand. It ends any back-off. */
  public void noteMaintained(Dataset table) {
    db.update(
        """
        INSERT INTO maintenance_queue (dataset_id, maintained_at) SELECT id, now() FROM datasets WHERE id = ?
        ON CONFLICT (dataset_id) DO UPDATE SET maintained_at = now(), retry_at = NULL
        """,
        table.id());
  }

  /** Keeps a table's figures for the metrics. */
  public void noteHealth(Dataset table, long smallFiles, long deleteFiles, long snapshots) {
    db.update(
        "UPDATE maintenance_queue SET small_files = ?, delete_files = ?, snapshots = ? WHERE dataset_id = ?",
        smallFiles,
        deleteFiles,
        snapshots,
        table.id());
  }

  public Status statusOf(Dataset table) {
    return db.find(
            Status.class,
            "SELECT maintained_at, last_error FROM maintenance_queue WHERE dataset_id = ?",
            table.id())
        .orElse(new Status(null, null));
  }

  private void lock() {
    db.update("SELECT pg_advisory_xact_lock(hashtext('maintenance'), 1)");
  }
}
