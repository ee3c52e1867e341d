package io.junction.ledger.operation;

import static java.util.Objects.requireNonNull;

import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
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
      Dataset table, Intent intent, long sequenceNumber, String json, @Nullable Move move) {}

  /** One attempt's change set. */
  public record Part(UUID operationId, int attempt, List<Request> requests) {}

  /** Whether change sets were stored, and if so under which serial of each operation. */
  public record Receipt(Stored stored, Map<UUID, Integer> serials) {
    public int serialOf(UUID operationId) {
      return requireNonNull(serials.get(operationId));
    }
  }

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
   *
   * <p>Stores all the parts, or none. Several are a group of workflows' appends to one table, in
   * the order of their sequence numbers.
   */
  public Receipt store(List<Part> parts) {
    return operations.transaction(
        () -> {
          List<Operation> locked =
              operations.lockAll(parts.stream().map(Part::operationId).toList());
          Stored stored =
              mayCommit(locked, parts) ? admit(locked.get(0), parts.get(0)) : Stored.FENCED;
          if (stored != Stored.YES) {
            return new Receipt(stored, Map.of());
          }
          Map<UUID, Event> events = new HashMap<>();
          for (Part part : parts) {
            List<Intent> intents = part.requests().stream().map(Request::intent).toList();
            events.put(part.operationId(), new Event.IntentStored(part.attempt(), intents));
          }
          Map<UUID, Transition> taken =
              ledger.applyToLocked(locked, op -> requireNonNull(events.get(op.id())));
          Map<UUID, Integer> serials = new LinkedHashMap<>();
          locked.forEach(
              op ->
                  serials.put(op.id(), requireNonNull(taken.get(op.id())).state().intentSerial()));
          operations.addIntents(parts);
          return new Receipt(Stored.YES, serials);
        });
  }

  private static boolean mayCommit(List<Operation> locked, List<Part> parts) {
    return locked.stream().map(Operation::id).distinct().count() == parts.size()
        && IntStream.range(0, parts.size())
            .allMatch(i -> locked.get(i).mayCommit(parts.get(i).attempt()));
  }

  /** What holds for a group's first member holds for all, since it has the lowest number. */
  private Stored admit(Operation op, Part part) {
    if (op.editsIndex()) {
      // Its lock on the workspace's names comes before any on a dataset.
      index.holdEdits(op.id());
    }
    return part.requests().stream()
        .map(request -> admit(op, request))
        .filter(no -> no != Stored.YES)
        .findFirst()
        .orElse(Stored.YES);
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
