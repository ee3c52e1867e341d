package io.junction.ledger.operation;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Workspace;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Inserts the entry of a workflow's write, with its places in the queues. */
final class NewEntries {
  private final Database db;
  private final Operations operations;
  private final Transactions transactions;

  @Inject
  NewEntries(Database db, Operations operations, Transactions transactions) {
    this.db = db;
    this.operations = operations;
    this.transactions = transactions;
  }

  /**
   * Runs in a transaction. False if the id, the key or the name is taken.
   *
   * @param deadline null for that of its script
   * @param script the script that it is a statement of
   */
  boolean insert(
      Subject subject,
      WriteRequest request,
      Plan plan,
      @Nullable String engine,
      @Nullable Instant deadline,
      Transactions.@Nullable Transaction script) {
    UUID id = request.operationId();
    Operation parent = null;
    if (plan.transactionId() != null) {
      // Whoever locks a transaction and its statement locks them in this order.
      Operation transaction = operations.lock(plan.transactionId());
      parent = script == null ? transaction : operations.lock(script.id());
      if (operations.find(id).isPresent() || (script != null && !isStillAt(parent, script))) {
        return false;
      } else if (script == null) {
        requireTakesStatements(transaction);
      }
    }
    // Inside a transaction the tables are private, and its statements queue on it.
    List<Plan.Target> queues =
        parent == null
            ? plan.targets()
            : script == null ? List.of(new Plan.Target(null, parent.id(), false)) : List.of();
    // Entries of one turn become visible in the order of their sequence numbers.
    queues.forEach(
        queue ->
            db.update("SELECT pg_advisory_xact_lock(?)", queue.turn().getLeastSignificantBits()));

    StatementRequest statement = request.statement();
    Task task = statement.task();
    String name = task instanceof Task.Begin begin ? begin.name() : null;
    Instant end =
        Stream.of(deadline, parent == null ? null : parent.state().deadline())
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    Optional<Long> seq =
        db.find(
            Long.class,
            """
            INSERT INTO operations (id, workspace_id, principal, writer, engine, verb, action, target, target_key, dataset_id, shares_turn,
              key, holds_key, request_hash, sql, request, warnings, workflow_id, deadline, dry_run, row_cap, undoes,
              transaction_id, parent_id, run, script, name, name_key, commit_requested)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO NOTHING RETURNING seq
            """,
            id,
            subject.workspace().id(),
            subject.principal(),
            request.writer(),
            engine,
            plan.verb(),
            plan.action(),
            plan.target(),
            Names.key(plan.target()),
            plan.datasetId(),
            plan.sharesTurn(),
            request.key(),
            request.key() != null,
            Openings.hash(statement),
            statement.sql(),
            Json.write(statement.withSql("")),
            plan.warnings().toArray(String[]::new),
            WorkflowIds.of(script == null ? id : script.id()),
            end,
            statement.dryRun(),
            script == null ? rowCap(subject.workspace(), statement) : null,
            task == null ? null : task.reverses(),
            plan.transactionId(),
            parent == null ? null : parent.id(),
            script == null ? 0 : script.run(),
            plan.action() == Action.TRANSACTION && !(statement.task() instanceof Task.Begin),
            name,
            name == null ? null : Names.key(name),
            !(statement.task() instanceof Task.Begin));
    if (seq.isPresent()) {
      queues.forEach(queue -> addTarget(id, seq.get(), queue, true));
      if (parent != null) {
        plan.targets().forEach(target -> addTarget(id, seq.get(), target, false));
      }
    }
    if (seq.isPresent() && !statement.contextOrNone().settings().isEmpty()) {
      String settings = Json.write(statement.contextOrNone().settings());
      db.update("UPDATE operations SET settings = CAST(? AS json) WHERE id = ?", settings, id);
    }
    return seq.isPresent();
  }

  boolean isNameOpen(Subject subject, String name) {
    return transactions
        .find(subject.workspace().id(), name)
        .filter(found -> found.outcome() == Outcome.OPEN)
        .isPresent();
  }

  private boolean isStillAt(Operation locked, Transactions.Transaction script) {
    return locked.mayRun() && transactions.get(script.id()).run() == script.run();
  }

  private void requireTakesStatements(Operation transaction) {
    if (!transaction.mayRun() || !transaction.state().takesStatements()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "The transaction "
              + transaction.id()
              + " has ended or is ending, and takes no more statements. Begin a new one.");
    }
  }

  private void addTarget(UUID id, long seq, Plan.Target target, boolean queued) {
    db.update(
        "INSERT INTO targets (operation_id, turn, dataset_id, shares_turn, seq, queued) VALUES (?, ?, ?, ?, ?, ?)",
        id,
        target.turn(),
        target.datasetId(),
        target.sharesTurn(),
        seq,
        queued);
  }

  /**
   * A dry run is how one finds out that a write is over the workspace's cap. In an open transaction
   * the cap is for each statement.
   */
  private static @Nullable Long rowCap(Workspace workspace, StatementRequest request) {
    return request.maxAffectedRows() != null
            || request.dryRun()
            || request.task() instanceof Task.Begin
        ? request.maxAffectedRows()
        : workspace.maxAffectedRows();
  }
}
