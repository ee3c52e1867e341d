package io.junction.ledger.index;

import io.junction.contract.Text;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Datasets on their way to being created, and the locations left by those that were not. The
 * methods that change a dataset run in a transaction that has locked its operation.
 */
public final class Staging {
  private final Database db;
  private final Datasets datasets;
  private final Schemas schemas;

  @Inject
  public Staging(Database db, Datasets datasets, Schemas schemas) {
    this.db = db;
    this.datasets = datasets;
    this.schemas = schemas;
  }

  /** Adds a pending dataset with a physical name and a location of its own. */
  public Dataset stage(
      UUID operationId,
      String principal,
      Workspace workspace,
      SchemaEntry schema,
      String name,
      String warehouse) {
    UUID id = UUID.randomUUID();
    String upstreamName = "ds_" + id.toString().replace("-", "");
    String location = warehouse + "/" + workspace.upstreamNamespace() + "/" + upstreamName;
    return db.transaction(
        h -> {
          abandon(operationId);
          h.execute(
              """
          INSERT INTO datasets (id, revision, workspace_id, schema_id, name, name_key, kind, state,
            upstream_namespace, upstream_name, location, created_by, operation_id)
          VALUES (?, ?, ?, ?, ?, ?, 'table', 'pending', ARRAY[?], ?, ?, ?, ?)
          """,
              id,
              id,
              workspace.id(),
              schema.id(),
              Names.checkTable(name),
              Names.key(name),
              workspace.upstreamNamespace(),
              upstreamName,
              location,
              principal,
              operationId);
          return datasets.find(id).orElseThrow();
        });
  }

  /** The dataset that this principal staged at this location, unless it was abandoned. */
  public Optional<Dataset> stagedAt(Subject subject, String location) {
    return datasets.first(
        "d.workspace_id = ? AND d.created_by = ? AND d.location = ? AND d.state IN ('pending', 'creating')",
        subject.workspace().id(),
        subject.principal(),
        Text.storable(location));
  }

  /** Names the other engine that is about to commit a staged create. */
  public void nameEngine(UUID operationId, Caller.Token engine) {
    db.update(
        "UPDATE operations SET engine = ? WHERE id = ? AND outcome = 'open'",
        engine.name(),
        operationId);
  }

  /** Takes the name. Fails with a duplicate if it is taken; false if the dataset is not pending. */
  public boolean reserve(Dataset dataset) {
    return db.transaction(
        h -> {
          schemas.lockAgainstDrop(dataset.schemaId(), dataset.schema());
          return db.tryUpdate(
              "UPDATE datasets SET state = 'creating' WHERE id = ? AND state = 'pending'",
              dataset.id());
        });
  }

  /** Makes what an operation created visible. */
  public void publish(UUID operationId) {
    db.update(
        "UPDATE datasets SET state = 'live' WHERE operation_id = ? AND state = 'creating'",
        operationId);
  }

  /** Deletes the staged dataset of an operation without an intent, and notes its location. */
  public void abandon(UUID operationId) {
    db.update(
        """
        WITH gone AS (DELETE FROM datasets WHERE operation_id = ? AND state IN ('pending', 'creating') RETURNING location, operation_id)
        INSERT INTO sweeps (location, operation_id) SELECT location, operation_id FROM gone
        """,
        operationId);
  }

  /** Gives what a statement has staged to its transaction. */
  public void handOver(UUID statementId, UUID transactionId) {
    db.update(
        "UPDATE datasets SET operation_id = ? WHERE operation_id = ? AND state = 'pending'",
        transactionId,
        statementId);
    db.update(
        "UPDATE sweeps SET operation_id = ? WHERE operation_id = ?", transactionId, statementId);
  }

  /** The operations that have files to delete. */
  public List<UUID> toSweep() {
    return db.list(
        UUID.class,
        """
        SELECT operation_id FROM sweeps UNION SELECT id FROM operations WHERE step = 'compensate'
        UNION SELECT o.id FROM staged_changes c JOIN operations o ON o.id = c.transaction_id WHERE c.request IS NOT NULL AND o.outcome <> 'open'
        """);
  }

  /** The datasets that this principal has staged under a name, in any schema. */
  public List<Dataset> stagedAs(Subject subject, String name) {
    return datasets.where(
        "d.workspace_id = ? AND d.created_by = ? AND d.name_key = ? AND d.state IN ('pending', 'creating')",
        subject.workspace().id(),
        subject.principal(),
        Names.key(name));
  }
}
