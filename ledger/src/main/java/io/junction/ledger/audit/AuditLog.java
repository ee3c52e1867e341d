package io.junction.ledger.audit;

import io.junction.contract.Audit;
import io.junction.contract.Text;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the auditor stores: disagreements, and heartbeats that prove it is measuring. */
public final class AuditLog {
  /**
   * The heartbeats added up.
   *
   * @param cleanStreak the verdicts of heartbeats that began after the last disagreement
   * @param lastMeasured the last heartbeat that had a verdict
   */
  public record Totals(
      @Nullable Instant firstHeartbeat,
      @Nullable Instant lastHeartbeat,
      @Nullable Instant lastMeasured,
      long verdicts,
      long unmeasured,
      long cleanStreak,
      long unexplained,
      Instant readAt) {}

  private static final String DISAGREEMENTS =
      """
      SELECT d.id, d.at, w.name AS workspace, d.statement_id, d.table_name AS "table", d.denied, d.explanation
      FROM audit_disagreements d JOIN workspaces w ON w.id = d.workspace_id
      """;

  private final Database db;

  @Inject
  public AuditLog(Database db) {
    this.db = db;
  }

  public void addDisagreement(UUID statementId, Dataset dataset, boolean denied) {
    db.update(
        "INSERT INTO audit_disagreements (workspace_id, statement_id, dataset_id, table_name, denied) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        dataset.workspaceId(),
        statementId,
        dataset.id(),
        dataset.fullName(),
        denied);
  }

  /** Stores one worker's counts over the last {@code period}. */
  public void heartbeat(Duration period, int verdicts, int unmeasured) {
    db.update(
        "INSERT INTO audit_heartbeats (since, verdicts, unmeasured) VALUES (now() - make_interval(secs => ?), ?, ?)",
        period.toMillis() / 1000.0,
        verdicts,
        unmeasured);
  }

  public Totals totals() {
    return db.one(
        Totals.class,
        """
        SELECT min(at) AS first_heartbeat, max(at) AS last_heartbeat, max(at) FILTER (WHERE verdicts > 0) AS last_measured,
          coalesce(sum(verdicts), 0) AS verdicts, coalesce(sum(unmeasured), 0) AS unmeasured,
          coalesce(sum(verdicts) FILTER (WHERE since > (SELECT coalesce(max(at), '-infinity') FROM audit_disagreements)), 0) AS clean_streak,
          (SELECT count(*) FROM audit_disagreements WHERE explanation IS NULL) AS unexplained, now() AS read_at
        FROM audit_heartbeats
        """);
  }

  /** The latest 200, unexplained ones first. */
  public List<Audit.Disagreement> disagreements() {
    return db.list(
        Audit.Disagreement.class,
        DISAGREEMENTS + "ORDER BY d.explanation IS NULL DESC, d.id DESC LIMIT 200");
  }

  public Optional<Audit.Disagreement> explain(long id, String explanation) {
    db.update(
        "UPDATE audit_disagreements SET explanation = ? WHERE id = ?",
        Text.storable(explanation),
        id);
    return db.find(Audit.Disagreement.class, DISAGREEMENTS + "WHERE d.id = ?", id);
  }

  /** Notes that a face has seen Spark load a table for this statement. */
  public void addSighting(UUID statementId) {
    db.update(
        "INSERT INTO audit_sightings (statement_id) VALUES (?) ON CONFLICT DO NOTHING",
        statementId);
  }

  /** Whether any face has seen that. The note is used up. */
  public boolean takeSighting(UUID statementId) {
    return db.tryUpdate("DELETE FROM audit_sightings WHERE statement_id = ?", statementId);
  }

  /** Deletes the notes that dead workers left. A statement runs for at most seven days. */
  public void pruneSightings() {
    db.update("DELETE FROM audit_sightings WHERE at < now() - interval '8 days'");
  }
}
