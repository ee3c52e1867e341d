package io.junction.commit.past;

import io.junction.commit.storage.Storage;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Policies;
import io.junction.ledger.past.SnapshotRecords;
import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/** Joins a table's metadata with the ledger's record of its trimmed snapshots. */
public final class Pasts {
  private final SnapshotRecords records;
  private final Policies policies;
  private final Storage storage;

  @Inject
  Pasts(SnapshotRecords records, Policies policies, Storage storage) {
    this.records = records;
    this.policies = policies;
    this.storage = storage;
  }

  /** Reads nothing yet. */
  public Past of(Dataset table, TableMetadata metadata) {
    return new Past(
        metadata,
        storage.io(),
        new Archive() {
          @Override
          public List<Row> ancestors(long snapshotId, int limit) {
            return records.ancestors(table.id(), snapshotId, limit);
          }

          @Override
          public Optional<Head> firstHeadBeyond(long millis) {
            return records.firstHeadBeyond(table.id(), millis);
          }

          @Override
          public Optional<Duration> retention() {
            return Optional.ofNullable(policies.of(table).retention());
          }
        });
  }
}
