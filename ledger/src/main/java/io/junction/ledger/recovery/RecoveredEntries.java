package io.junction.ledger.recovery;

import io.junction.contract.AffectedRows;
import io.junction.contract.Proof;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Staging;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Action;
import io.junction.protocol.WorkflowIds;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enters the writes that landed after the ledger's backup. Their transitions have happened and are
 * lost, so the last state is stored as it is, past the lifecycle.
 */
public final class RecoveredEntries {
  private static final Logger LOG = LoggerFactory.getLogger(RecoveredEntries.class);
  private static final Proof PROOF =
      new Proof(Proof.Kind.CATALOG, "The lake showed a commit with this operation's seal.");
  private static final String RECOVERED =
      "The ledger was restored from before this write landed. This entry was made from the table.";
  private static final String NAMES_LOST =
      "It also changed names, views or schemas, and those changes are lost. Make them again.";

  private final Database db;
  private final Operations operations;
  private final Ledger ledger;
  private final Datasets datasets;
  private final Staging staging;
  private final RecoveredTables tables;

  @Inject
  RecoveredEntries(
      Database db,
      Operations operations,
      Ledger ledger,
      Datasets datasets,
      Staging staging,
      RecoveredTables tables) {
    this.db = db;
    this.operations = operations;
    this.ledger = ledger;
    this.datasets = datasets;
    this.staging = staging;
    this.tables = tables;
  }

  /**
   * Makes a write that has landed committed. Runs in a transaction, for the oldest write first.
   *
   * @return false if the ledger had it as committed, or had its very intents
   */
  public boolean enter(Workspace workspace, SealedWrite write) {
    Optional<Operation> known = operations.find(write.id()).map(op -> operations.lock(op.id()));
    if (known.filter(Operation::committed).isPresent()) {
      return false;
    } else if (known.filter(op -> op.committing() && hasIntents(op, write)).isPresent()) {
      ledger.apply(write.id(), new Event.Landed(known.get().state().intentSerial(), PROOF));
      return false;
    }
    List<String> warnings = new ArrayList<>();
    for (SealedWrite.Part part : write.parts()) {
      Optional<String> warning =
          part.seal().creates() != null
              ? tables.enter(workspace, write, part)
              : tables.undrop(workspace, part.intent().datasetId());
      warning.ifPresent(warnings::add);
    }
    if (write.seal().editsNames()) {
      warnings.add(NAMES_LOST);
    }
    warnings.forEach(warning -> LOG.warn("Recovered operation {}: {}", write.id(), warning));
    warnings.add(0, RECOVERED);

    var whole = new Seal.Statement(write.id(), write.principal(), write.seal().entry());
    commit(workspace, write, whole, null);
    describe(write, warnings);
    write.seal().statements().forEach(part -> commit(workspace, write, part, write.id()));
    db.update(
        """
        UPDATE operations SET outcome = 'committed', proof = ?, closed_at = ?
        WHERE transaction_id = ? AND outcome = 'open' AND staged
        """,
        PROOF,
        write.at(),
        write.id());
    // What the backup has staged may be only a part of what landed, or an earlier run.
    db.update("DELETE FROM staged_changes WHERE transaction_id = ?", write.id());
    staging.abandon(write.id());
    return true;
  }

  private static boolean hasIntents(Operation op, SealedWrite write) {
    return write.parts().stream()
        .map(SealedWrite.Part::intent)
        .allMatch(
            landed ->
                op.intentOn(landed.datasetId())
                    .filter(stored -> Objects.equals(stored.snapshotId(), landed.snapshotId()))
                    .isPresent());
  }

  private void commit(
      Workspace workspace, SealedWrite write, Seal.Statement sealed, @Nullable UUID transactionId) {
    Seal.Entry entry = sealed.entry();
    boolean holdsKey = entry.key() != null && takeKey(workspace, write, sealed);
    db.update(
        """
        INSERT INTO operations (id, workspace_id, principal, writer, verb, action, target, target_key, key, request_hash,
          undoes, script, workflow_id, transaction_id, parent_id, deadline, created_at, attempts_run)
        VALUES (?, ?, ?, ?, ?, ?, '', '', ?, decode(?, 'base64'), ?, ?, ?, ?, ?, ?, ?, 1) ON CONFLICT (id) DO NOTHING
        """,
        sealed.id(),
        workspace.id(),
        sealed.principal(),
        entry.writer(),
        entry.verb(),
        entry.action(),
        entry.key(),
        entry.request(),
        entry.undoes(),
        entry.script(),
        entry.request() == null ? null : WorkflowIds.of(sealed.id()),
        transactionId,
        transactionId,
        write.at(),
        write.at());
    db.update(
        """
        UPDATE operations SET outcome = 'committed', intent = ?, staged = ?, holds_key = ?, proof = ?, closed_at = ?,
          attempt_state = 'revoked', step = 'close', commit_requested = true, waiting = NULL, error = NULL, sender_until = NULL
        WHERE id = ?
        """,
        transactionId == null ? "landed" : "none",
        transactionId != null,
        holdsKey,
        PROOF,
        write.at(),
        sealed.id());
    db.update("UPDATE targets SET queued = false WHERE operation_id = ?", sealed.id());
  }

  /**
   * An entry that has the key now had failed or outlived it when this write took it, or is a resend
   * that has yet to land. Either way it must not run. False if a later write has the key.
   */
  private boolean takeKey(Workspace workspace, SealedWrite write, Seal.Statement sealed) {
    Optional<UUID> holder =
        db.find(
            UUID.class,
            "SELECT id FROM operations WHERE workspace_id = ? AND principal = ? AND key = ? AND holds_key AND id <> ?",
            workspace.id(),
            sealed.principal(),
            sealed.entry().key(),
            sealed.id());
    if (holder.isEmpty()) {
      return true;
    }
    Operation other = operations.lock(holder.get());
    if (other.committed() && other.createdAt().isAfter(write.at())) {
      return false;
    }
    UUID runner = other.staged() ? other.transactionId() : null;
    ledger.apply(runner != null ? runner : other.id(), new Event.CancelRequested());
    db.update("UPDATE operations SET holds_key = false WHERE id = ?", other.id());
    return true;
  }

  /** Stores what the write did to each table, as the history and an undo read it. */
  private void describe(SealedWrite write, List<String> warnings) {
    List<Intent> intents = write.parts().stream().map(SealedWrite.Part::intent).toList();
    boolean several =
        intents.size() > 1
            || write.seal().editsNames()
            || write.seal().entry().action() == Action.TRANSACTION;
    db.update("DELETE FROM intents WHERE operation_id = ?", write.id());
    for (int position = 0; position < intents.size(); position++) {
      Intent intent = intents.get(position);
      db.update(
          "INSERT INTO intents (operation_id, position, dataset_id, snapshot_id, earlier_snapshot_ids, rows) VALUES (?, ?, ?, ?, ?, ?)",
          write.id(),
          position,
          intent.datasetId(),
          intent.snapshotId(),
          intent.earlierSnapshotIds().toArray(Long[]::new),
          intent.rows());
      if (several) {
        db.update(
            "INSERT INTO changed_tables VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
            write.id(),
            intent.datasetId(),
            Names.key(nameOf(intent)));
      }
    }
    String target = several ? "" : nameOf(intents.get(0));
    db.update(
        """
        UPDATE operations SET target = coalesce(nullif(target, ''), ?), target_key = coalesce(nullif(target_key, ''), ?),
          dataset_id = coalesce(?, dataset_id), snapshot_id = ?, affected_rows = ?, warnings = warnings || ?::text[]
        WHERE id = ?
        """,
        target,
        Names.key(target),
        several ? null : intents.get(0).datasetId(),
        intents.size() == 1 ? intents.get(0).snapshotId() : null,
        AffectedRows.sum(intents.stream().map(Intent::rows).toList()),
        warnings.toArray(String[]::new),
        write.id());
  }

  private String nameOf(Intent intent) {
    return datasets.find(intent.datasetId()).map(Dataset::fullName).orElse("purged");
  }
}
