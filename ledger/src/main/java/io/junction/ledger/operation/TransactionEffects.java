package io.junction.ledger.operation;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.index.IndexEdits;
import io.junction.ledger.index.Staging;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the transitions of a transaction do to its statements and to the index. */
final class TransactionEffects {
  private final Database db;
  private final PostgresStagedChanges staged;
  private final IndexEdits edits;
  private final Staging staging;

  @Inject
  TransactionEffects(Database db, PostgresStagedChanges staged, IndexEdits edits, Staging staging) {
    this.db = db;
    this.staged = staged;
    this.edits = edits;
    this.staging = staging;
  }

  /** Tries the edits, takes them back, and keeps others off what they touch. */
  void holdEdits(UUID id) {
    List<IndexEdit> all = staged.edits(new Isolation(id, null, null));
    db.update("UPDATE operations SET holds_index = ? WHERE id = ?", !all.isEmpty(), id);
    if (all.isEmpty()) {
      return;
    }
    db.update(
        "SELECT pg_advisory_xact_lock(2, hashtext(workspace_id::text)) FROM operations WHERE id = ?",
        id);
    db.run(
        h -> {
          h.savepoint("edits");
          edits.apply(all);
          h.rollbackToSavepoint("edits");
        });
    for (IndexEdit edit : all) {
      if (edit instanceof IndexEdit.Change change && change.drops()) {
        holdDropped(id, change.before());
      }
    }
  }

  /** A drop counts as a write of every row, so it must not hide a write that it has not seen. */
  private void holdDropped(UUID id, Dataset table) {
    db.update("UPDATE datasets SET dropping_by = ? WHERE id = ?", id, table.id());
    Optional<UUID> writer =
        db.find(
            UUID.class,
            """
            SELECT operation_id FROM intents WHERE dataset_id = ? AND stamp > (SELECT moment FROM operations WHERE id = ?)
            UNION ALL SELECT o.id FROM operations o JOIN intents i ON i.operation_id = o.id
            WHERE o.workspace_id = ? AND o.outcome = 'open' AND i.dataset_id = ? LIMIT 1
            """,
            table.id(),
            id,
            table.workspaceId(),
            table.id());
    if (writer.isPresent()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "Operation %s wrote to %s, which this transaction drops. Nothing landed."
              .formatted(writer.get(), table.fullName()));
    }
  }

  void applyEdits(UUID id) {
    edits.apply(staged.edits(new Isolation(id, null, null)));
  }

  void listTables(UUID id) {
    db.update(
        """
        INSERT INTO changed_tables SELECT ?, d.id, concat_ws('.', c.name_key, s.name_key, d.name_key)
        FROM datasets d JOIN schemas s ON s.id = d.schema_id JOIN catalogs c ON c.id = s.catalog_id
        WHERE d.id = ANY (ARRAY(SELECT dataset_id FROM tables_of(?) UNION SELECT t.dataset_id FROM targets t
          JOIN operations o ON o.id = t.operation_id WHERE o.id = ? AND o.action <> 'transaction'))
        """,
        id,
        id,
        id);
  }

  void handOver(UUID statementId) {
    UUID transactionId =
        db.one(UUID.class, "SELECT transaction_id FROM operations WHERE id = ?", statementId);
    staging.handOver(statementId, transactionId);
    db.update(
        "UPDATE operations SET dataset_id = (SELECT dataset_id FROM changes WHERE statement_id = ? AND counts LIMIT 1) WHERE id = ? AND action = 'create_table'",
        statementId,
        statementId);
  }

  void closeStatements(UUID id, OperationState.Closed end) {
    String why = end.error() == null ? null : "Its transaction " + id + " ended without landing.";
    close(
        id,
        end.outcome(),
        new Proof(end.proof().kind(), "That of its transaction " + id + "."),
        why);
  }

  void discardStatements(UUID id) {
    String why = "Its script " + id + " met another writer, and started over.";
    close(id, Outcome.ABORTED, new Proof(Proof.Kind.FENCE, "It was only staged."), why);
    db.update("UPDATE operations SET run = run + 1, moment = NULL WHERE id = ?", id);
  }

  /** One that did not land frees its key, so that it can be sent again in a new transaction. */
  private void close(UUID id, Outcome outcome, Proof proof, @Nullable String whyAborted) {
    boolean stands = whyAborted == null;
    db.update(
        """
        UPDATE operations SET outcome = ?, proof = ?, error = ?, closed_at = clock_timestamp(), staged = ?,
          affected_rows = CASE WHEN ? THEN affected_rows END, holds_key = holds_key AND ?
        WHERE transaction_id = (SELECT coalesce(transaction_id, id) FROM operations WHERE id = ?)
          AND ? IN (transaction_id, parent_id) AND outcome = 'open' AND staged
        """,
        outcome,
        proof,
        whyAborted == null ? null : StatementError.of(ErrorCode.CANCELLED, whyAborted),
        stands,
        stands,
        stands,
        id,
        id);
  }
}
