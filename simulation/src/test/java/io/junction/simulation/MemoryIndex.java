package io.junction.simulation;

import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Dataset.Stage;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.operation.TableIndex;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The index in memory. */
final class MemoryIndex implements TableIndex {
  /** A location that is to be emptied, again and again for as long as a late copy can come. */
  record Sweep(UUID operationId, long sinceMillis) {}

  static final Workspace WORKSPACE =
      new Workspace(new UUID(0, 1), "lake", "main", "default", "ws", false, null, true);
  private static final long SWEEP_MILLIS = Nemesis.CALM_MILLIS + 3 * Nemesis.MAX_DELAY_MILLIS;

  final Map<UUID, Dataset> datasets = new LinkedHashMap<>();
  final Map<String, Sweep> sweeps = new LinkedHashMap<>();
  private final Map<UUID, Long> expired = new HashMap<>();
  private final Map<Long, Boolean> shutOut = new HashMap<>();
  private final MemoryTransactions transactions;
  private final Scheduler scheduler;

  MemoryIndex(MemoryTransactions transactions, Scheduler scheduler) {
    this.transactions = transactions;
    this.scheduler = scheduler;
  }

  static Dataset dataset(UUID id, String name, Stage stage, UUID operationId) {
    UUID parent = WORKSPACE.id();
    return new Dataset(
        id,
        parent,
        parent,
        parent,
        "main",
        "default",
        name,
        Dataset.Kind.TABLE,
        stage,
        id,
        List.of("ws"),
        id.toString(),
        "lake/ws/" + id,
        false,
        false,
        operationId);
  }

  List<Dataset> live() {
    return datasets.values().stream().filter(table -> table.state() == Stage.LIVE).toList();
  }

  List<Dataset> stagedBy(UUID operationId) {
    return datasets.values().stream()
        .filter(table -> table.state() == Stage.PENDING || table.state() == Stage.CREATING)
        .filter(table -> operationId.equals(table.operationId()))
        .toList();
  }

  Dataset stage(UUID id, String name, UUID operationId) {
    abandon(operationId);
    transactions.put(datasets, id, dataset(id, name, Stage.PENDING, operationId));
    return datasets.get(id);
  }

  void publish(UUID operationId) {
    stagedBy(operationId).forEach(table -> move(table, Stage.CREATING, Stage.LIVE));
  }

  void abandon(UUID operationId) {
    for (Dataset table : stagedBy(operationId)) {
      transactions.put(datasets, table.id(), null);
      transactions.put(sweeps, table.location(), new Sweep(operationId, scheduler.millis()));
    }
  }

  void handOver(UUID statementId, UUID transactionId) {
    stagedBy(statementId)
        .forEach(
            table ->
                transactions.put(
                    datasets,
                    table.id(),
                    dataset(table.id(), table.name(), table.state(), transactionId)));
    sweepsOf(statementId)
        .forEach(
            at ->
                transactions.put(
                    sweeps, at, new Sweep(transactionId, sweeps.get(at).sinceMillis())));
  }

  /** False if the table is not at the first stage. */
  boolean move(Dataset table, Stage from, Stage to) {
    boolean there = find(table.id()).filter(now -> now.state() == from).isPresent();
    if (there) {
      transactions.put(datasets, table.id(), datasets.get(table.id()).at(to));
    }
    return there;
  }

  List<String> sweepsOf(UUID operationId) {
    return sweeps.keySet().stream()
        .filter(at -> sweeps.get(at).operationId().equals(operationId))
        .toList();
  }

  @Override
  public Optional<Dataset> find(UUID datasetId) {
    return transactions.run(() -> Optional.ofNullable(datasets.get(datasetId)));
  }

  @Override
  public boolean reserveName(Dataset staged) {
    return move(staged, Stage.PENDING, Stage.CREATING);
  }

  @Override
  public Optional<Long> expiredSequence(Dataset table) {
    return find(table.id())
        .filter(now -> now.state() == Stage.LIVE)
        .map(live -> expired.getOrDefault(live.id(), 0L));
  }

  /** No two writes here want one name. */
  @Override
  public void holdEdits(UUID transactionId) {}

  /** Transactions run alone, so there is nothing to lock. */
  @Override
  public void lock(Dataset table) {}

  @Override
  public void noteExpiry(Dataset table, long sequenceNumber) {
    transactions.put(
        expired, table.id(), Math.max(sequenceNumber, expired.getOrDefault(table.id(), 0L)));
  }

  @Override
  public boolean releaseSnapshots(
      Dataset table, Collection<Long> inMetadata, Collection<Long> expiring) {
    return true;
  }

  @Override
  public void shutOut(UUID workspaceId, long snapshotId) {
    transactions.put(shutOut, snapshotId, true);
  }

  @Override
  public boolean isShutOut(UUID workspaceId, long snapshotId) {
    return shutOut.containsKey(snapshotId);
  }

  @Override
  public List<String> abandonedBy(UUID operationId) {
    return transactions.run(() -> sweepsOf(operationId));
  }

  @Override
  public void swept(String location) {
    Sweep sweep = sweeps.get(location);
    if (sweep != null && scheduler.millis() > sweep.sinceMillis() + SWEEP_MILLIS) {
      transactions.put(sweeps, location, null);
    }
  }
}
