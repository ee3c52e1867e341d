package io.junction.ledger.dataset;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Claim;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What each write read. */
public final class Lineage {
  /**
   * A committed write.
   *
   * @param request as JSON; null for another engine's write
   */
  public record Entry(
      long seq,
      UUID id,
      String verb,
      String principal,
      Instant closedAt,
      @Nullable Long snapshotId,
      List<UUID> sourceIds,
      List<String> sourceNames,
      @Nullable String request) {}

  private final Database db;

  @Inject
  public Lineage(Database db) {
    this.db = db;
  }

  /** Does nothing for an attempt that a later one has followed. */
  public void record(Claim claim, List<Dataset> sources) {
    if (sources.isEmpty() && claim.attempt() == 1) {
      return;
    }
    db.update(
        "UPDATE operations SET source_ids = ?, source_names = ? WHERE id = ? AND attempt = ?",
        sources.stream().map(Dataset::id).toArray(UUID[]::new),
        sources.stream().map(Dataset::fullName).toArray(String[]::new),
        claim.operationId(),
        claim.attempt());
  }

  /** The table's committed writes before {@code beforeSeq}, newest first. */
  public List<Entry> writes(Dataset table, long beforeSeq, int limit) {
    return db.list(
        Entry.class,
        """
        SELECT seq, id, verb, principal, closed_at, source_ids, source_names,
          coalesce((SELECT i.snapshot_id FROM intents i WHERE i.operation_id = o.id AND i.dataset_id = ?), snapshot_id) AS snapshot_id,
          CASE WHEN workflow_id IS NOT NULL THEN request END AS request
        FROM operations o
        WHERE (dataset_id = ? OR id = ? OR id = ANY (ARRAY(SELECT operation_id FROM changed_tables WHERE dataset_id = ?)))
          AND outcome = 'committed' AND action <> 'transaction' AND seq < ?
        ORDER BY seq DESC LIMIT ?
        """,
        table.id(),
        table.id(),
        table.operationId(),
        table.id(),
        beforeSeq,
        limit);
  }
}
