package io.junction.commit;

import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.AffectedRows;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** Makes and recognizes the empty snapshots with which an intent is voided. */
final class Voids {
  /** An empty snapshot, signed by its own entry. */
  record Filler(Operation op, SignedCommit commit) {}

  private static final String VERB = "VOID";
  private static final Duration LIFETIME = Duration.ofSeconds(15);

  private final Operations operations;
  private final UpstreamCommits upstream;
  private final CommitFiles files;

  @Inject
  Voids(Operations operations, UpstreamCommits upstream, CommitFiles files) {
    this.operations = operations;
    this.upstream = upstream;
    this.files = files;
  }

  static boolean isVoid(Operation op) {
    return op.driver() instanceof Driver.System && op.verb().equals(VERB);
  }

  /** Opens an entry for an empty snapshot on the head of the base. */
  Filler open(Dataset table, TableMetadata base) {
    Commit empty = files.withEmptySnapshot(Commit.to(base), base);
    Operation op =
        operations.open(
            Opening.of(
                new Caller.System(table.workspaceId(), "fence"),
                VERB,
                Action.WRITE_DATA,
                table.fullName(),
                table.id(),
                LIFETIME));
    return new Filler(op, new SignedCommit(table, Signature.of(op).sign(empty), AffectedRows.NONE));
  }

  /** One that is past the fence, and younger than this operation. */
  Optional<Operation> underWayFor(Operation op, Dataset table) {
    return operations.committingTo(table).stream()
        .filter(other -> isVoid(other) && other.createdAt().isAfter(op.createdAt()))
        .findFirst();
  }

  /** Whether one has taken this commit's place in the table. */
  boolean displaced(Commit commit, TableMetadata table) {
    return table.snapshots().stream().filter(commit::displacedBy).anyMatch(this::isFiller);
  }

  /** Whether one is the head of main. */
  boolean atHeadOf(Dataset table) {
    Snapshot head = upstream.load(table).currentSnapshot();
    return head != null && isFiller(head);
  }

  private boolean isFiller(Snapshot snapshot) {
    return operations.withSnapshot(snapshot.snapshotId()).stream().anyMatch(Voids::isVoid);
  }
}
