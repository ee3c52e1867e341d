package io.junction.commit.recovery;

import io.junction.commit.SignedCommit;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.recovery.Comparisons;
import io.junction.ledger.recovery.Seal;
import io.junction.ledger.recovery.SealSources;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Seals commits, and starts the comparisons that are due. */
@Singleton
final class LakeRecovery implements Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(LakeRecovery.class);

  private final Comparisons comparisons;
  private final CatchUp catchUp;
  private final SealSources sources;
  private final RemovedSeals removed;

  /** Spares work: comparisons at the same time are safe. */
  private final Map<UUID, Object> locks = new ConcurrentHashMap<>();

  @Inject
  LakeRecovery(
      Comparisons comparisons, CatchUp catchUp, SealSources sources, RemovedSeals removed) {
    this.comparisons = comparisons;
    this.catchUp = catchUp;
    this.sources = sources;
    this.removed = removed;
  }

  @Override
  public boolean catchUp(UUID workspaceId) {
    if (!comparisons.isDue(workspaceId)) {
      return false;
    }
    synchronized (lockOf(workspaceId)) {
      if (comparisons.isDue(workspaceId)) {
        catchUp.run(workspaceId);
      }
    }
    return true;
  }

  @Override
  public void catchUpFor(UUID operationId) {
    comparisons.dueFor(operationId).ifPresent(this::catchUp);
  }

  @Override
  public void catchUpAll() {
    for (UUID workspaceId : comparisons.due()) {
      try {
        catchUp(workspaceId);
      } catch (RuntimeException e) {
        LOG.warn("Workspace {} is not compared with the lake yet: {}", workspaceId, e.toString());
      }
    }
  }

  @Override
  public List<SignedCommit> seal(Operation op, List<SignedCommit> tables) {
    List<UUID> ids = tables.stream().map(table -> table.table().id()).toList();
    SealSources.Source source = compared(op, ids);
    List<Seal.Statement> statements =
        op.isTransaction() ? sources.statementsOf(op.id()) : List.of();
    long creates = tables.stream().filter(table -> table.commit().creates()).count();
    Seals seals = new Seals(source.secret());
    tables.forEach(table -> removed.keep(table.table(), table.commit()));
    return tables.stream()
        .map(
            table ->
                seals.attach(
                    op,
                    table,
                    new Seal(
                        source.entry(),
                        statements,
                        ids.size() > 1 ? ids : List.of(),
                        otherSnapshots(table),
                        table.rows(),
                        table.commit().creates() ? creation(table.table(), source.round()) : null,
                        source.edits() > creates)))
        .toList();
  }

  @Override
  public Optional<Instant> heldSince(Dataset table) {
    return comparisons.heldSince(table);
  }

  private SealSources.Source compared(Operation op, List<UUID> tables) {
    SealSources.Source source = sources.of(op.id(), tables);
    if (!source.compared() && !catchUp(op.workspaceId())) {
      // The last comparison could not read one of the tables.
      synchronized (lockOf(op.workspaceId())) {
        if (!sources.of(op.id(), tables).compared()) {
          catchUp.run(op.workspaceId());
        }
      }
    }
    if (!source.compared() && !sources.of(op.id(), tables).compared()) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "The table could not be compared with the ledger since PostgreSQL started. The worker's log says why.");
    }
    return source;
  }

  private Object lockOf(UUID workspaceId) {
    return locks.computeIfAbsent(workspaceId, id -> new Object());
  }

  private static List<Long> otherSnapshots(SignedCommit table) {
    List<Long> all = table.commit().snapshots().stream().map(Snapshot::snapshotId).toList();
    return table.commit().creates() || all.isEmpty() ? all : all.subList(0, all.size() - 1);
  }

  private static Seal.Creation creation(Dataset table, int round) {
    return new Seal.Creation(table.catalog(), table.schema(), table.name(), Instant.now(), round);
  }
}
