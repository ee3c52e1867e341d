package io.junction.ledger.maintenance;

import io.junction.contract.MaintenanceTask;
import io.junction.contract.Retention;
import io.junction.contract.Toggle;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The retention and maintenance of workspaces and tables. The view {@code policies} combines them.
 */
public final class Policies {
  /** The values of one workspace or table, as they were set. */
  public record Settings(@Nullable Long retentionSeconds, @Nullable Boolean maintenance) {}

  /** A row of the view. */
  public record InForce(@Nullable Long retentionSeconds, boolean maintenance, boolean scheduled) {}

  private static final InForce REMOVED = new InForce(null, false, false);

  private final Database db;

  @Inject
  public Policies(Database db) {
    this.db = db;
  }

  /** As it is now. A table that has left the index keeps everything. */
  public Policy of(Dataset table) {
    InForce row = inForce(table);
    Long seconds = row.retentionSeconds();
    return new Policy(seconds == null ? null : Duration.ofSeconds(seconds), row.maintenance());
  }

  /** The tasks that the schedule runs on a table, in their order. */
  public List<MaintenanceTask> scheduled(Dataset table) {
    InForce row = inForce(table);
    return MaintenanceTask.all().stream()
        .filter(
            task ->
                row.scheduled()
                    && (task == MaintenanceTask.COMPACT
                        ? row.maintenance()
                        : row.retentionSeconds() != null))
        .toList();
  }

  public Settings settingsOf(Dataset table) {
    return db.find(
            Settings.class,
            "SELECT retention_seconds, maintenance FROM datasets WHERE id = ?",
            table.id())
        .orElse(new Settings(null, null));
  }

  public Settings settingsOf(Workspace workspace) {
    return db.one(
        Settings.class,
        "SELECT retention_seconds, maintenance FROM workspaces WHERE id = ?",
        workspace.id());
  }

  public void setRetention(Dataset table, Retention retention) {
    db.update(
        "UPDATE datasets SET retention_seconds = ? WHERE id = ?", retention.seconds(), table.id());
  }

  public void setRetention(Workspace workspace, Retention retention) {
    db.update(
        "UPDATE workspaces SET retention_seconds = ? WHERE id = ?",
        retention.seconds(),
        workspace.id());
  }

  public void setMaintenance(Dataset table, Toggle maintenance) {
    db.update("UPDATE datasets SET maintenance = ? WHERE id = ?", maintenance.on(), table.id());
  }

  public void setMaintenance(Workspace workspace, boolean maintenance) {
    db.update("UPDATE workspaces SET maintenance = ? WHERE id = ?", maintenance, workspace.id());
  }

  private InForce inForce(Dataset table) {
    return db.find(
            InForce.class,
            "SELECT retention_seconds, maintenance, scheduled FROM policies WHERE dataset_id = ?",
            table.id())
        .orElse(REMOVED);
  }
}
