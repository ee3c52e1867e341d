package io.junction.commit;

import static java.util.Objects.requireNonNullElse;

import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Move;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.StagedChanges;
import jakarta.inject.Inject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;

/** Shows a statement a table as of its moment, with what its transaction has staged. */
public final class PrivateViews {
  private final Operations operations;
  private final StagedChanges staged;
  private final StagedFiles files;
  private final UpstreamCommits upstream;

  @Inject
  PrivateViews(
      Operations operations, StagedChanges staged, StagedFiles files, UpstreamCommits upstream) {
    this.operations = operations;
    this.staged = staged;
    this.files = files;
    this.upstream = upstream;
  }

  public TableMetadata load(Isolation view, Dataset table) {
    return load(view, table, () -> upstream.load(table));
  }

  /** The supplier must give the table as it was at some time after the moment was taken. */
  public TableMetadata load(Isolation view, Dataset table, Supplier<TableMetadata> current) {
    return stagedIn(view, table).orElseGet(() -> asOf(view, table, current.get()));
  }

  /** Empty unless the transaction has a commit for the table. */
  public Optional<TableMetadata> stagedIn(Isolation view, Dataset table) {
    return view.transactionId() == null
        ? Optional.empty()
        : staged.metadataOf(view, table.id()).map(files::read);
  }

  /**
   * The snapshots that an open transaction has staged for a table, oldest first. The first one's
   * parent is the head that it read.
   */
  public List<Snapshot> stagedSnapshots(UUID transactionId, Dataset table) {
    return staged.commits(transactionId).stream()
        .filter(commit -> commit.counts() && commit.datasetId().equals(table.id()))
        .flatMap(commit -> Commit.fromJson(commit.request()).snapshots().stream())
        .toList();
  }

  /** The table with main moved back past the commits that changed it after the moment. */
  public TableMetadata asOf(Isolation view, Dataset table, TableMetadata current) {
    if (view.moment() == null) {
      return current;
    }
    // Read after the table, so that it has the intent of every commit that the table shows.
    Map<Long, Move> later = new HashMap<>();
    operations.movesAfter(table, view.moment()).forEach(move -> later.put(move.to(), move));
    Deque<Move> passed = new ArrayDeque<>();
    int schema = current.currentSchemaId();
    Long at = later.isEmpty() ? null : Commit.headOf(current);
    while (at != null) {
      Move move = later.remove(at);
      if (move != null) {
        passed.addFirst(move);
        schema = requireNonNullElse(move.schemaFrom(), schema);
        at = move.from();
      } else {
        Snapshot snapshot = current.snapshot(at);
        at = snapshot == null || later.isEmpty() ? null : snapshot.parentId();
      }
    }
    // Upkeep leaves the rows as they were, and a write that starts after it does not lose to it.
    Move first = passed.pollFirst();
    while (first != null && operations.isUpkeep(first.to())) {
      Move next = passed.pollFirst();
      if (next != null && next.from() != first.to()) {
        return rewound(table, current, first.to(), schema);
      }
      first = next;
    }
    return first == null ? current : rewound(table, current, first.from(), schema);
  }

  /** Whether upkeep has moved main on from this head since the moment, or is about to. */
  boolean upkeepFollows(Isolation view, Dataset table, long head) {
    return view.moment() != null
        && operations.movesAfter(table, view.moment()).stream()
            .anyMatch(move -> move.from() == head && operations.isUpkeep(move.to()));
  }

  private static TableMetadata rewound(
      Dataset table, TableMetadata current, long head, int schema) {
    try {
      TableMetadata.Builder earlier =
          TableMetadata.buildFrom(current)
              .withMetadataLocation(current.metadataFileLocation())
              .setPreviousFileLocation(null);
      if (head == ChangeSet.NO_SNAPSHOT) {
        earlier.removeRef(SnapshotRef.MAIN_BRANCH);
      } else {
        earlier.setBranchSnapshot(head, SnapshotRef.MAIN_BRANCH);
      }
      return earlier.setCurrentSchema(schema).discardChanges().build();
    } catch (ValidationException | IllegalArgumentException e) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          table.fullName()
              + " can no longer be read as it was: its snapshots were expired, or its definition changed, since. Start again.",
          e);
    }
  }
}
