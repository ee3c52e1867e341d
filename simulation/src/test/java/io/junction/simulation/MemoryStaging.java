package io.junction.simulation;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.IndexEdit;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.ledger.operation.StagedChanges;
import io.junction.ledger.operation.Transition;
import io.junction.ledger.operation.Transition.Effect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** The staged changes in memory, and what a transaction's transitions do to its statements. */
final class MemoryStaging implements StagedChanges {
  private record Change(
      UUID transactionId,
      UUID statementId,
      int attempt,
      StagedCommit commit,
      AffectedRows rows,
      IndexEdit edit) {}

  /** How often each script has started over. */
  final Map<UUID, Integer> runs = new HashMap<>();

  /** Every commit that was ever staged. */
  final List<StagedCommit> everStaged = new ArrayList<>();

  private final Map<Integer, Change> changes = new TreeMap<>();
  private final Map<UUID, Boolean> tidied = new HashMap<>();
  private final MemoryTransactions transactions;
  private final MemoryLedger ledger;
  private final MemoryIndex index;

  MemoryStaging(MemoryTransactions transactions, MemoryLedger ledger, MemoryIndex index) {
    this.transactions = transactions;
    this.ledger = ledger;
    this.index = index;
    ledger.staging = this::carryOut;
  }

  /** The closed transactions that have files to tidy. */
  List<UUID> untidy() {
    return changes.values().stream()
        .map(Change::transactionId)
        .distinct()
        .filter(id -> !tidied.containsKey(id) && !ledger.entries.get(id).open())
        .toList();
  }

  List<Operation> statementsOf(UUID transactionId) {
    return ledger.entries.values().stream()
        .filter(op -> transactionId.equals(op.transactionId()))
        .toList();
  }

  @Override
  public void add(Operation op, Dataset table, StagedCommit commit, AffectedRows rows) {
    everStaged.add(commit);
    add(op, commit, rows, null);
  }

  @Override
  public void add(Operation op, IndexEdit edit) {
    add(op, null, AffectedRows.NONE, edit);
  }

  @Override
  public Optional<String> metadataOf(Isolation view, UUID datasetId) {
    return seenBy(view).stream()
        .flatMap(change -> Stream.ofNullable(change.commit()))
        .filter(commit -> commit.datasetId().equals(datasetId))
        .map(StagedCommit::metadataLocation)
        .reduce((earlier, later) -> later);
  }

  @Override
  public Optional<String> superseded(UUID transactionId, UUID datasetId) {
    List<String> files =
        commits(transactionId).stream()
            .filter(commit -> commit.counts() && commit.datasetId().equals(datasetId))
            .map(StagedCommit::metadataLocation)
            .toList();
    return files.size() < 2 ? Optional.empty() : Optional.of(files.get(files.size() - 2));
  }

  @Override
  public List<IndexEdit> edits(Isolation view) {
    return seenBy(view).stream().flatMap(change -> Stream.ofNullable(change.edit())).toList();
  }

  @Override
  public List<StagedCommit> commits(UUID transactionId) {
    return transactions.run(
        () ->
            changes.values().stream()
                .filter(
                    change ->
                        change.transactionId().equals(transactionId)
                            && change.commit() != null
                            && !tidied.containsKey(transactionId))
                .map(
                    change ->
                        new StagedCommit(
                            change.commit().datasetId(),
                            change.commit().request(),
                            change.commit().metadataLocation(),
                            change.commit().appends(),
                            counts(change)))
                .toList());
  }

  @Override
  public List<AffectedRows> rowsOf(Operation op) {
    return transactions.run(
        () ->
            changes.values().stream()
                .filter(
                    change ->
                        op.isTransaction()
                            ? change.transactionId().equals(op.id()) && counts(change)
                            : change.statementId().equals(op.id())
                                && change.attempt() == op.attempt())
                .map(Change::rows)
                .toList());
  }

  @Override
  public void tidied(UUID transactionId) {
    transactions.put(tidied, transactionId, true);
  }

  private void add(Operation op, StagedCommit commit, AffectedRows rows, IndexEdit edit) {
    transactions.put(
        changes,
        changes.size(),
        new Change(
            requireNonNullElse(op.transactionId(), op.id()),
            op.id(),
            op.attempt(),
            commit,
            rows,
            edit));
  }

  private List<Change> seenBy(Isolation view) {
    return transactions.run(
        () ->
            changes.values().stream()
                .filter(change -> change.transactionId().equals(view.transactionId()))
                .filter(
                    change ->
                        counts(change)
                            || new Isolation.Writer(change.statementId(), change.attempt())
                                .equals(view.writer()))
                .toList());
  }

  private boolean counts(Change change) {
    Operation statement = ledger.entries.get(change.statementId());
    return statement.inTransaction()
        && (statement.staged() || statement.committed())
        && statement.attempt() == change.attempt();
  }

  private void carryOut(UUID id, Transition transition) {
    Set<Effect> effects = transition.effects();
    if (effects.contains(Effect.APPLY_EDITS)) {
      edits(new Isolation(id, null, null))
          .forEach(
              edit ->
                  index.move(
                      ((IndexEdit.Change) edit).before(),
                      Dataset.Stage.PENDING,
                      Dataset.Stage.LIVE));
    }
    if (effects.contains(Effect.HAND_OVER)) {
      index.handOver(id, ledger.entries.get(id).transactionId());
    }
    if (effects.contains(Effect.CLOSE_STATEMENTS)) {
      closeStatements(id, ((OperationState.Closed) transition.state().phase()).outcome());
    }
    if (effects.contains(Effect.DISCARD_STATEMENTS)) {
      closeStatements(id, Outcome.ABORTED);
      transactions.put(runs, id, runs.getOrDefault(id, 0) + 1);
    }
  }

  private void closeStatements(UUID id, Outcome outcome) {
    var end =
        new OperationState.Closed(
            outcome, new Proof(Proof.Kind.FENCE, ""), List.of(), null, null, null);
    statementsOf(id).stream()
        .filter(Operation::staged)
        .forEach(statement -> ledger.close(statement, end));
  }
}
