package io.junction.ledger.operation;

import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The fence's durable half. A change set is stored here before it is forwarded, and from then on
 * its operation cannot be closed as aborted until it is known to be lost.
 */
public final class Intents {
  /**
   * One table's commit, about to be forwarded.
   *
   * @param sequenceNumber that of its first snapshot
   * @param json the exact signed request
   */
  public record Request(
      Dataset table, Intent intent, long sequenceNumber, String json, @Nullable Move move) {
    public Request(Dataset table, Intent intent, long sequenceNumber, String json) {
      this(table, intent, sequenceNumber, json, null);
    }
  }

  /** Whether a change set was stored, and if so under which serial. */
  public record Receipt(Stored stored, int serial) {}

  /** What became of an attempt to store a change set. */
  public enum Stored {
    YES,
    /** The attempt is revoked, the operation has an intent already, or a copy was refused. */
    FENCED,
    /** A dataset was dropped or abandoned. */
    DATASET_GONE,
    /** A snapshot with this sequence number or a higher one was expired, so the number is used. */
    NUMBER_USED
  }

  private final Ledger ledger;
  private final Operations operations;
  private final TableIndex index;

  @Inject
  public Intents(Ledger ledger, Operations operations, TableIndex index) {
    this.ledger = ledger;
    this.operations = operations;
    this.index = index;
  }

  /**
   * The point of no return. Fails with a duplicate if a new table's name is taken, and with {@code
   * conflict} if a transaction's edits of the index no longer apply.
   */
  public Receipt store(UUID id, int attempt, List<Request> requests) {
    return operations.transaction(
        () -> {
          Operation op = operations.lock(id);
          if (op.editsIndex() && op.mayCommit(attempt)) {
            // Its lock on the workspace's names comes before any on a dataset.
            index.holdEdits(op.id());
          }
          Stored stored =
              op.mayCommit(attempt)
                  ? requests.stream()
                      .map(request -> admit(op, request))
                      .filter(no -> no != Stored.YES)
                      .findFirst()
                      .orElse(Stored.YES)
                  : Stored.FENCED;
          if (stored != Stored.YES) {
            return new Receipt(stored, 0);
          }

          Event event =
              new Event.IntentStored(attempt, requests.stream().map(Request::intent).toList());
          int serial = ledger.apply(op, event).orElseThrow().intentSerial();
          operations.addIntents(id, requests);
          return new Receipt(Stored.YES, serial);
        });
  }

  /**
   * The locks keep a refusal, a drop or an expiry from slipping between this look and the intent.
   */
  private Stored admit(Operation op, Request request) {
    Long snapshotId = request.intent().snapshotId();
    if (snapshotId != null && !op.hasWorkflow() && index.isShutOut(op.workspaceId(), snapshotId)) {
      return Stored.FENCED;
    } else if (request.table().state() == Dataset.Stage.PENDING) {
      // A transaction takes its names with its other edits of the index.
      return op.isTransaction() || index.reserveName(request.table())
          ? Stored.YES
          : Stored.DATASET_GONE;
    }
    return index
        .expiredSequence(request.table())
        .map(
            expired ->
                snapshotId != null && expired >= request.sequenceNumber()
                    ? Stored.NUMBER_USED
                    : Stored.YES)
        .orElse(Stored.DATASET_GONE);
  }

  /**
   * Keeps new intents off a table until the surrounding transaction ends. False if it has an
   * unresolved one, whose evidence a drop or an expiry could destroy.
   */
  public boolean holdQuiet(Dataset table) {
    index.lock(table);
    return operations.committingTo(table).isEmpty();
  }

  /** See {@link TableIndex#releaseSnapshots}. */
  public boolean releaseSnapshots(
      Dataset table, Collection<Long> inMetadata, Collection<Long> expiring) {
    return index.releaseSnapshots(table, inMetadata, expiring);
  }

  /** Notes the highest sequence number about to be expired. False if the table is not quiet. */
  public boolean allowExpiry(Dataset table, long sequenceNumber) {
    return operations.transaction(
        () -> {
          boolean quiet = holdQuiet(table);
          if (quiet) {
            index.noteExpiry(table, sequenceNumber);
          }
          return quiet;
        });
  }
}
