package io.junction.ledger.operation;

import io.junction.contract.Json;
import io.junction.contract.StatementRequest;
import io.junction.ledger.db.Columns;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Reads ledger entries. */
public final class Ledger {
  private final Database db;

  @Inject
  public Ledger(Database db) {
    this.db = db;
  }

  public Optional<Operation> find(UUID id) {
    return where("id = ?", id).stream().findFirst();
  }

  public Operation get(UUID id) {
    return find(id).orElseThrow(() -> new IllegalStateException("No ledger entry " + id));
  }

  /** The entry, locked until the surrounding transaction ends. Lock it before any dataset. */
  public Operation lock(UUID id) {
    return where("id = ? FOR NO KEY UPDATE", id).get(0);
  }

  /** The entries whose intent, unresolved or landed, adds this snapshot. */
  public List<Operation> withSnapshot(long snapshotId) {
    return where("intent_snapshot_id = ?", snapshotId);
  }

  /** The open entries with an id above this one, in the order of their ids. */
  public List<Operation> openAfter(UUID id, int limit) {
    return where(
        "outcome = 'open' AND id::text > ? ORDER BY id::text LIMIT ?", id.toString(), limit);
  }

  /** The undos that have landed on a table, each with the operation that it reverses. */
  public Map<UUID, UUID> undos(UUID datasetId) {
    return db.query(
        h ->
            h.select(
                    "SELECT id, undoes FROM operations WHERE dataset_id = ? AND undoes IS NOT NULL AND intent = 'landed'",
                    datasetId)
                .map(
                    (row, context) ->
                        Map.entry(
                            row.getObject("id", UUID.class), row.getObject("undoes", UUID.class)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  public long countOpen(UUID workspaceId) {
    return db.query(
        h ->
            h.select(
                    "SELECT count(*) FROM operations WHERE workspace_id = ? AND outcome = 'open' AND workflow_id IS NOT NULL",
                    workspaceId)
                .mapTo(Long.class)
                .one());
  }

  /** The request that opened a workflow's entry. */
  public StatementRequest request(UUID id) {
    return db.query(
        h ->
            h.select("SELECT sql, request FROM operations WHERE id = ?", id)
                .map(
                    (row, context) ->
                        Json.read(row.getString("request"), StatementRequest.class)
                            .withSql(row.getString("sql")))
                .one());
  }

  List<Operation> where(String condition, Object... arguments) {
    return db.query(
        h ->
            h.select(
                    "SELECT " + Operation.COLUMNS + " FROM operations WHERE " + condition,
                    arguments)
                .map(Columns.to(Operation.class))
                .list());
  }
}
