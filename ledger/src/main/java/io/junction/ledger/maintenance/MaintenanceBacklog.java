package io.junction.ledger.maintenance;

import io.junction.ledger.db.Database;

/** How the schedule's tables fare. The last three are of the worst table, after its last pass. */
public record MaintenanceBacklog(
    long due,
    long running,
    long failing,
    long oldestDueSeconds,
    long smallFiles,
    long deleteFiles,
    long snapshots) {
  public static MaintenanceBacklog read(Database db) {
    return db.one(
        MaintenanceBacklog.class,
        """
        SELECT count(*) FILTER (WHERE due_at <= now()) AS due,
          count(*) FILTER (WHERE leased_until > now()) AS running,
          count(*) FILTER (WHERE last_error IS NOT NULL OR failures > 0) AS failing,
          greatest(extract(epoch FROM now() - min(due_at)), 0)::bigint AS oldest_due_seconds,
          coalesce(max(small_files), 0) AS small_files,
          coalesce(max(delete_files), 0) AS delete_files,
          coalesce(max(snapshots), 0) AS snapshots
        FROM maintenance_queue JOIN policies USING (dataset_id) WHERE scheduled
        """);
  }
}
