package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.TableIndex;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** What a table gained since another engine's lease opened. */
record LeaseWindow(Operation op, long openedSequence, TableMetadata table) {
  /** Empty if the table is gone. */
  static Optional<LeaseWindow> of(
      Operation op, Driver.Lease lease, TableIndex index, UpstreamCommits upstream) {
    return index
        .find(requireNonNull(op.datasetId()))
        .flatMap(dataset -> upstream.find(Upstream.nameOf(dataset)))
        .map(table -> new LeaseWindow(op, lease.openedSequence(), table));
  }

  /** The snapshots added since the lease opened that are still there, oldest first. */
  List<Snapshot> since() {
    return table.snapshots().stream()
        .filter(s -> s.sequenceNumber() > openedSequence)
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .toList();
  }

  /** Those of them that were made before the lease expired. */
  List<Snapshot> inside() {
    return since().stream()
        .filter(s -> s.timestampMillis() <= op.state().deadline().toEpochMilli())
        .toList();
  }

  /** How many snapshots that may have been made inside the window have been expired. */
  long expired() {
    List<Snapshot> inside = inside();
    long firstAfter =
        since().stream()
            .filter(s -> !inside.contains(s))
            .mapToLong(Snapshot::sequenceNumber)
            .min()
            .orElse(table.lastSequenceNumber() + 1);
    return firstAfter
        - openedSequence
        - 1
        - inside.stream().filter(s -> s.sequenceNumber() < firstAfter).count();
  }

  String describe() {
    return "from " + op.createdAt() + " to " + op.state().deadline();
  }
}
