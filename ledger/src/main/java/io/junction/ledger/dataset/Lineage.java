package io.junction.ledger.dataset;

import io.junction.contract.Receipt;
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
      @Nullable UUID transactionId,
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

  /**
   * What was written from a table, and from those in turn, and the views on them. The entry of a
   * new view has only its name.
   */
  public List<Receipt.Derived> derivedFrom(Dataset table) {
    return db.list(
        Receipt.Derived.class,
        """
        WITH RECURSIVE named AS NOT MATERIALIZED (
          SELECT d.id, d.kind, d.state, concat_ws('.', c.name, s.name, d.name) AS name,
            concat_ws('.', c.name_key, s.name_key, d.name_key) AS name_key
          FROM datasets d JOIN schemas s ON s.id = d.schema_id JOIN catalogs c ON c.id = s.catalog_id WHERE d.workspace_id = ?),
        reached (id) AS (
          SELECT cast(? AS uuid)
          UNION SELECT written.id FROM reached
          JOIN operations o ON o.source_ids != '{}' AND o.source_ids @> ARRAY[reached.id] AND o.outcome = 'committed',
          LATERAL (SELECT o.dataset_id AS id
            UNION ALL SELECT dataset_id FROM targets WHERE operation_id = o.id
            UNION ALL SELECT id FROM named WHERE o.dataset_id IS NULL AND kind = 'view' AND name_key = o.target_key) written
          WHERE written.id IS NOT NULL)
        SELECT name, kind = 'view' AS view, state = 'dropped' AS dropped FROM reached JOIN named USING (id)
        WHERE id != ? AND (state = 'live' OR (state = 'dropped' AND kind = 'table')) ORDER BY name_key, dropped
        """,
        table.workspaceId(),
        table.id(),
        table.id());
  }

  /** The table's committed writes before {@code beforeSeq}, newest first. */
  public List<Entry> writes(Dataset table, long beforeSeq, int limit) {
    return db.list(
        Entry.class,
        """
        SELECT seq, id, verb, principal, closed_at, transaction_id, source_ids, source_names,
          coalesce((SELECT i.snapshot_id FROM intents i WHERE i.operation_id = o.id AND i.dataset_id = ?), snapshot_id) AS snapshot_id,
          CASE WHEN workflow_id IS NOT NULL THEN request END AS request
        FROM operations o
        WHERE (dataset_id = ? OR id = ? OR id = ANY (ARRAY(SELECT operation_id FROM changed_tables WHERE dataset_id = ?)))
          AND outcome = 'committed' AND action NOT IN ('transaction', 'maintain', 'erase')
          AND verb NOT IN ('COMPACT', 'TRIM', 'CLEAN') AND seq < ?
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
