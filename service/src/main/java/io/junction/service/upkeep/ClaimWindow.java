package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Lake;
import io.junction.commit.upstream.Upstream;
import io.junction.ledger.operation.Operation;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** What a table gained since another engine's claim opened. */
record ClaimWindow(Operation claim, TableMetadata table) {
  /** Empty if the table is gone. */
  static Optional<ClaimWindow> of(Lake lake, Operation claim) {
    return lake.store()
        .datasets()
        .find(requireNonNull(claim.datasetId()))
        .flatMap(dataset -> lake.upstream().find(Upstream.nameOf(dataset)))
        .map(table -> new ClaimWindow(claim, table));
  }

  /** The snapshots added since the claim opened that are still there, oldest first. */
  List<Snapshot> since() {
    return table.snapshots().stream()
        .filter(s -> s.sequenceNumber() > openedSequence())
        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
        .toList();
  }

  /** Those of them that were made before the claim expired. */
  List<Snapshot> inside() {
    return since().stream()
        .filter(s -> s.timestampMillis() <= claim.deadline().toEpochMilli())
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
        - openedSequence()
        - 1
        - inside.stream().filter(s -> s.sequenceNumber() < firstAfter).count();
  }

  String describe() {
    return "from " + claim.createdAt() + " to " + claim.deadline();
  }

  private long openedSequence() {
    return requireNonNull(claim.openedSequence());
  }
}
