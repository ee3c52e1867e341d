package io.junction.ledger.maintenance;

import io.junction.contract.Json;
import io.junction.contract.MaintenanceReport;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;

/** What the ledger holds of upkeep. */
public final class MaintenanceReports {
  private final Database db;

  @Inject
  public MaintenanceReports(Database db) {
    this.db = db;
  }

  /** Those of the tasks that a maintain has finished so far, in any attempt. */
  public List<MaintenanceReport> of(UUID operationId) {
    String json =
        db.one(
            String.class,
            "SELECT coalesce(maintenance, '[]') FROM operations WHERE id = ?",
            operationId);
    return List.of(Json.read(json, MaintenanceReport[].class));
  }

  /** Also once the entry is closed, since a task can finish just after a cancellation. */
  public void add(UUID operationId, MaintenanceReport report) {
    db.update(
        "UPDATE operations SET maintenance = coalesce(maintenance, '[]') || ?::jsonb WHERE id = ?",
        Json.write(List.of(report)),
        operationId);
  }

  /** Whether a compaction or a trim has landed on the table at this time or later. */
  public boolean committedSince(Dataset table, Instant time) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM operations WHERE dataset_id = ? AND closed_at >= ? AND outcome = 'committed' AND verb IN ('COMPACT', 'TRIM'))",
        table.id(),
        time.atOffset(ZoneOffset.UTC));
  }
}
