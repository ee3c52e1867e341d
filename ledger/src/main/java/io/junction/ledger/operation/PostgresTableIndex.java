package io.junction.ledger.operation;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Staging;
import io.junction.ledger.past.SnapshotRecords;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The fence's part of the index in PostgreSQL. */
public final class PostgresTableIndex implements TableIndex {
  /** How long a location is swept again, in case an interrupted task is still writing there. */
  private static final Duration SWEEP_PERIOD = Duration.ofMinutes(15);

  /** What the fence reads of a dataset. */
  public record Fenced(long expiredSequence, @Nullable UUID droppingBy) {}

  private final Database db;
  private final Datasets datasets;
  private final Staging staging;
  private final TransactionEffects transactions;

  @Inject
  PostgresTableIndex(
      Database db, Datasets datasets, Staging staging, TransactionEffects transactions) {
    this.db = db;
    this.datasets = datasets;
    this.staging = staging;
    this.transactions = transactions;
  }

  @Override
  public Optional<Dataset> find(UUID datasetId) {
    return datasets.find(datasetId);
  }

  @Override
  public boolean reserveName(Dataset staged) {
    return staging.reserve(staged);
  }

  @Override
  public Optional<Long> expiredSequence(Dataset table) {
    // An undo commits to a dropped table that it brings back.
    Optional<Fenced> row =
        db.find(
            Fenced.class,
            "SELECT expired_sequence, dropping_by FROM datasets WHERE id = ? AND (state = 'live' OR (? AND state = 'dropped' AND NOT purging)) FOR SHARE",
            table.id(),
            table.state() == Dataset.Stage.DROPPED);
    UUID dropper = row.map(Fenced::droppingBy).orElse(null);
    if (dropper != null
        && db.one(
            Boolean.class, "SELECT intent = 'unresolved' FROM operations WHERE id = ?", dropper)) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "A transaction that drops " + table.fullName() + " is landing. Try again.");
    }
    return row.map(Fenced::expiredSequence);
  }

  @Override
  public void holdEdits(UUID transactionId) {
    transactions.holdEdits(transactionId);
  }

  @Override
  public void lock(Dataset table) {
    db.update("SELECT FROM datasets WHERE id = ? FOR UPDATE", table.id());
  }

  @Override
  public void noteExpiry(Dataset table, long sequenceNumber) {
    db.update(
        "UPDATE datasets SET expired_sequence = greatest(expired_sequence, ?) WHERE id = ?",
        sequenceNumber,
        table.id());
  }

  @Override
  public boolean releaseSnapshots(
      Dataset table, Collection<Long> inMetadata, Collection<Long> expiring) {
    return new SnapshotRecords(db).removeUnlessTrimmed(table.id(), inMetadata, expiring);
  }

  @Override
  public void shutOut(UUID workspaceId, long snapshotId) {
    db.inTransaction(
        h -> {
          h.execute("SELECT pg_advisory_xact_lock(?)", snapshotId);
          h.execute(
              "INSERT INTO refused_snapshots VALUES (?, ?) ON CONFLICT DO NOTHING",
              workspaceId,
              snapshotId);
        });
  }

  @Override
  public boolean isShutOut(UUID workspaceId, long snapshotId) {
    db.update("SELECT pg_advisory_xact_lock(?)", snapshotId);
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM refused_snapshots WHERE workspace_id = ? AND snapshot_id = ?)",
        workspaceId,
        snapshotId);
  }

  @Override
  public List<String> abandonedBy(UUID operationId) {
    return db.list(String.class, "SELECT location FROM sweeps WHERE operation_id = ?", operationId);
  }

  @Override
  public void swept(String location) {
    db.update(
        "DELETE FROM sweeps WHERE location = ? AND created_at < now() - make_interval(secs => ?)",
        location,
        SWEEP_PERIOD.toSeconds());
  }
}
