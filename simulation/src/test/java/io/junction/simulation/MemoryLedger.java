package io.junction.simulation;

import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Lifecycle;
import io.junction.ledger.operation.Move;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.Transition;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The ledger's entries in memory. It stores what the real lifecycle decides. */
final class MemoryLedger implements Operations {
  private record Stamped(UUID datasetId, long stamp, Move move) {}

  /** The entries, oldest first. */
  final Map<UUID, Operation> entries = new LinkedHashMap<>();

  private final Map<UUID, List<String>> requests = new HashMap<>();
  private final Map<UUID, Boolean> usedCredentials = new HashMap<>();
  private final Map<UUID, List<Stamped>> moves = new HashMap<>();

  /** For each member of a group, the stamp of that group's first. */
  private final Map<UUID, Long> groups = new HashMap<>();

  private final MemoryTransactions transactions;
  private long stamps;

  /** Carries out the effects of a transaction's transitions. */
  BiConsumer<UUID, Transition> staging = (id, transition) -> {};

  private final MemoryIndex index;
  private final Nemesis nemesis;
  private final Scheduler scheduler;
  private final BiConsumer<Operation, Transition> observer;

  /** The observer is shown each transition with the entry before it. */
  MemoryLedger(
      MemoryTransactions transactions,
      MemoryIndex index,
      Nemesis nemesis,
      Scheduler scheduler,
      BiConsumer<Operation, Transition> observer) {
    this.transactions = transactions;
    this.index = index;
    this.nemesis = nemesis;
    this.scheduler = scheduler;
    this.observer = observer;
  }

  /** Opens the entry of a workflow's write, under the write's id. */
  void open(Write write, Duration timeout, boolean takesStatements) {
    Driver driver = new Driver.Workflow(write.id().toString());
    List<UUID> targets = write.tables().stream().map(Dataset::id).toList();
    entries.put(
        write.id(),
        new Operation(
            write.id(),
            MemoryIndex.WORKSPACE.id(),
            write.principal(),
            driver,
            write.kind().name(),
            write.kind().action,
            write.target(),
            targets.isEmpty() ? null : targets.get(0),
            targets,
            scheduler.now(),
            write.kind() == Write.Kind.APPEND,
            write.kind().readsTarget(),
            write.limit() == Write.Limit.DRY_RUN,
            write.limit() == Write.Limit.OVER_CAP ? Long.valueOf(0) : null,
            0,
            write.transaction(),
            Lifecycle.opened(driver, scheduler.now().plus(timeout), takesStatements),
            scheduler.now()));
  }

  @Override
  public Operation open(Opening opening) {
    return transaction(
        () -> {
          Operation op =
              new Operation(
                  nemesis.newId(),
                  opening.workspaceId(),
                  opening.principal(),
                  opening.driver(),
                  opening.verb(),
                  opening.action(),
                  opening.target(),
                  opening.datasetId(),
                  Stream.ofNullable(opening.datasetId()).toList(),
                  scheduler.now(),
                  false,
                  false,
                  false,
                  null,
                  0,
                  null,
                  Lifecycle.opened(opening.driver(), scheduler.now().plus(opening.lifetime())),
                  scheduler.now());
          transactions.put(entries, op.id(), op);
          return op;
        });
  }

  void markUsed(UUID leaseId) {
    transactions.put(usedCredentials, leaseId, true);
  }

  @Override
  public <T> T transaction(Supplier<T> work) {
    return transactions.run(work);
  }

  @Override
  public void afterCommit(Runnable work) {
    transactions.afterCommit(work);
  }

  @Override
  public void pause() {
    scheduler.sleep(nemesis.random.nextInt(2_000));
  }

  @Override
  public Optional<Operation> find(UUID id) {
    return transaction(() -> Optional.ofNullable(entries.get(id)).map(this::read));
  }

  @Override
  public Operation lock(UUID id) {
    return get(id);
  }

  @Override
  public List<Operation> lockAll(List<UUID> ids) {
    return ids.stream().map(this::get).toList();
  }

  @Override
  public void save(Map<UUID, Transition> transitions) {
    transitions.forEach(this::save);
  }

  private void save(UUID id, Transition transition) {
    observer.accept(get(id), transition);
    transactions.put(entries, id, with(entries.get(id), transition.state()));
    if (transition.effects().contains(Transition.Effect.DROP_INTENTS)) {
      transactions.put(moves, id, null);
      transactions.put(groups, id, null);
    }
    staging.accept(id, transition);
    if (transition.effects().contains(Transition.Effect.PUBLISH)) {
      index.publish(id);
    }
    if (transition.effects().contains(Transition.Effect.COMPENSATE)) {
      index.abandon(id);
    }
  }

  @Override
  public void addIntents(List<Intents.Part> parts) {
    Long group = parts.size() > 1 ? Long.valueOf(stamps + 1) : null;
    for (Intents.Part part : parts) {
      transactions.put(groups, part.operationId(), group);
      addIntents(part.operationId(), part.requests());
    }
  }

  @Override
  public List<Operation> groupOf(Operation op) {
    return where(
        other ->
            other.committing()
                && groups.containsKey(other.id())
                && groups.get(other.id()).equals(groups.get(op.id())));
  }

  private void addIntents(UUID id, List<Intents.Request> stored) {
    transactions.put(requests, id, stored.stream().map(Intents.Request::json).toList());
    long stamp = ++stamps;
    transactions.put(
        moves,
        id,
        stored.stream()
            .filter(r -> r.move() != null)
            .map(r -> new Stamped(r.table().id(), stamp, r.move()))
            .toList());
  }

  @Override
  public long nextMoment(UUID workspaceId) {
    return transaction(() -> ++stamps);
  }

  @Override
  public List<Move> movesAfter(Dataset table, long moment) {
    return transaction(
        () ->
            moves.values().stream()
                .flatMap(List::stream)
                .filter(one -> one.stamp() > moment && one.datasetId().equals(table.id()))
                .sorted(Comparator.comparingLong(Stamped::stamp))
                .map(Stamped::move)
                .toList());
  }

  /** Closes a staged statement with its transaction. */
  void close(Operation statement, OperationState.Closed end) {
    OperationState was = statement.state();
    transactions.put(
        entries,
        statement.id(),
        with(
            statement,
            new OperationState(
                end,
                was.attempt(),
                0,
                null,
                was.deadline(),
                false,
                false,
                false,
                was.counts(),
                was.step(),
                null)));
  }

  @Override
  public List<String> requests(Operation op) {
    Operation now = get(op.id());
    boolean same = now.committing() && now.state().intentSerial() == op.state().intentSerial();
    return same ? requests.get(op.id()) : List.of();
  }

  @Override
  public List<Operation> withSnapshot(long snapshotId) {
    return where(
        op -> {
          for (Intent intent : op.intents()) {
            if (intent.snapshotId() != null && intent.snapshotId() == snapshotId) {
              return true;
            }
          }
          return false;
        });
  }

  @Override
  public List<Operation> committingIn(UUID workspaceId) {
    return where(Operation::committing);
  }

  @Override
  public List<Operation> openLeasesOn(Dataset table) {
    return where(
        op ->
            op.open() && op.driver() instanceof Driver.Lease && table.id().equals(op.datasetId()));
  }

  @Override
  public Optional<Operation> strayCommitSince(Operation lease) {
    return where(op -> op.principal().equals(lease.principal())).stream()
        .dropWhile(op -> !op.id().equals(lease.id()))
        .filter(op -> op.driver() instanceof Driver.Engine && op.action() == Action.WRITE_DATA)
        .filter(op -> lease.datasetId().equals(op.datasetId()) && !op.intents().isEmpty())
        .findFirst();
  }

  @Override
  public List<Operation> openAfter(UUID id, int limit) {
    return where(op -> op.open() && op.id().toString().compareTo(id.toString()) > 0).stream()
        .sorted(Comparator.comparing(op -> op.id().toString()))
        .limit(limit)
        .toList();
  }

  @Override
  public int engineStops(UUID id) {
    return 0;
  }

  List<Operation> where(Predicate<Operation> condition) {
    return transaction(
        () -> {
          List<Operation> found = new ArrayList<>();
          for (Operation op : entries.values()) {
            if (condition.test(op)) {
              found.add(read(op));
            }
          }
          return found;
        });
  }

  private Operation read(Operation op) {
    return with(op, op.state());
  }

  private Operation with(Operation op, OperationState state) {
    Driver driver =
        op.driver() instanceof Driver.Lease lease
            ? new Driver.Lease(
                lease.lifetime(),
                lease.openedSequence(),
                lease.attributable(),
                usedCredentials.containsKey(op.id()))
            : op.driver();
    int staged =
        op.action() == Action.CREATE_TABLE
            ? index.stagedBy(op.id()).size() + index.sweepsOf(op.id()).size()
            : 0;
    return new Operation(
        op.id(),
        op.workspaceId(),
        op.principal(),
        driver,
        op.verb(),
        op.action(),
        op.target(),
        op.datasetId(),
        op.targets(),
        op.createdAt(),
        op.sharesTurn(),
        op.readsTarget(),
        op.dryRun(),
        op.rowCap(),
        staged,
        op.transactionId(),
        state,
        scheduler.now());
  }
}
