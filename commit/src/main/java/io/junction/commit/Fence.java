package io.junction.commit;

import static java.util.Objects.requireNonNull;

import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.ledger.operation.TargetReads;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Lets at most one commit of an operation reach the upstream catalog at a time, and finds out what
 * became of it.
 */
public final class Fence {
  /**
   * An entry as it was re-read after an attempt to resolve its intent.
   *
   * @param table the metadata in which this very look found the intent landed
   * @param waiting why the intent is still unresolved, if it is
   */
  public record Resolution(
      Operation op, @Nullable TableMetadata table, @Nullable Waiting waiting) {}

  private static final int RESENDS = 2;
  private static final Duration POLL = Duration.ofMillis(20);

  private final Store store;
  private final UpstreamGateway upstream;
  private final EmptySnapshots emptySnapshots;
  private final CommitFiles files;
  private final Voids voids;

  public Fence(
      Store store, UpstreamGateway upstream, EmptySnapshots emptySnapshots, CommitFiles files) {
    this.store = store;
    this.upstream = upstream;
    this.emptySnapshots = emptySnapshots;
    this.files = files;
    this.voids = new Voids(store);
  }

  /** Stores a signed commit as the operation's intent and, only if that worked, forwards it. */
  public Intents.Stored forward(
      Operation op, int attempt, Dataset table, Commit signed, @Nullable AffectedRows rows) {
    Optional<Snapshot> last = signed.lastSnapshot();
    long sequenceNumber =
        signed.snapshots().stream().findFirst().map(Snapshot::sequenceNumber).orElse(0L);
    Intents.Intent intent =
        new Intents.Intent(
            signed.toJson(),
            last.map(Snapshot::snapshotId).orElse(null),
            sequenceNumber,
            rows,
            signed.snapshots().stream()
                .limit(Math.max(0, signed.snapshots().size() - 1))
                .map(Snapshot::snapshotId)
                .toList());
    files.sync(signed);
    Intents.Stored stored = store.intents().store(op.id(), attempt, table, intent);
    if (stored == Intents.Stored.YES) {
      upstream
          .commit(table, signed.request())
          .ifPresent(words -> noteFirstRefusal(op.id(), signed, words));
    }
    return stored;
  }

  /** Syncs a commit's files now, so that {@link #forward} need not. */
  public void syncAhead(Commit commit) {
    files.sync(commit);
  }

  /** What the catalog shows of an unresolved intent, changing nothing. */
  public Evidence look(Operation op) {
    return store
        .intents()
        .request(op)
        .map(
            json ->
                Evidence.of(
                    op.id(), Commit.fromJson(json), upstream.find(Upstream.nameOf(tableOf(op)))))
        .orElse(Evidence.UNDECIDED);
  }

  /** Whether the head of main is an empty snapshot that voided a commit. */
  public boolean endsInVoid(TableMetadata table) {
    return table.currentSnapshot() != null && voids.made(table.currentSnapshot());
  }

  /**
   * Resolves the operation's intent if it has one. One of ours is sent again while it is wanted.
   * Another engine's is left to its sender for as long as that waits, and is then voided: an engine
   * that was not told of success may have deleted the files, or written the rows again.
   */
  public Resolution resolve(UUID operationId) {
    Operation op = store.ledger().get(operationId);
    while (op.senderWaits() && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(POLL.toNanos());
      op = store.ledger().get(operationId);
    }
    return resolve(op, false);
  }

  /** The same for the request that has just forwarded the intent, and has yet to be answered. */
  public Resolution resolveAsSender(UUID operationId) {
    Resolution resolution = resolve(store.ledger().get(operationId), true);
    if (resolution.op().senderWaits()) {
      store.intents().dismissSender(resolution.op());
    }
    return resolution;
  }

  private Resolution resolve(Operation first, boolean sender) {
    Resolution last = new Resolution(first, null, null);
    for (int round = 0;
        last.op().intent() == Operation.IntentState.UNRESOLVED && last.waiting() == null;
        round++) {
      last = resolveOnce(last.op(), round, sender);
    }
    Operation op = last.op();
    if (op.intent() == Operation.IntentState.LANDED && op.open() && op.workflowId() == null) {
      // No workflow will come to close another engine's entry.
      store.closings().committed(op.id(), Proofs.landed(op));
    } else if (op.intent() == Operation.IntentState.NONE && op.open() && Voids.isOne(op)) {
      store
          .closings()
          .aborted(op.id(), op.attempt(), TargetReads.OVERTAKEN, Proofs.nothingLanded(op));
    }
    return last;
  }

  private Resolution resolveOnce(Operation op, int round, boolean sender) {
    Optional<Commit> intent = store.intents().request(op).map(Commit::fromJson);
    if (intent.isEmpty()) {
      return reread(op, null, null);
    }
    Dataset table = tableOf(op);
    Optional<TableMetadata> found;
    try {
      found = upstream.find(Upstream.nameOf(table));
    } catch (JunctionException away) {
      return reread(
          op,
          null,
          Waiting.of(
              Waiting.Reason.CATALOG,
              "A commit was forwarded, and the upstream catalog is not answering."));
    }
    switch (Evidence.of(op.id(), intent.get(), found)) {
      case LANDED -> {
        store.intents().land(op);
        return reread(op, found.orElseThrow(), null);
      }
      case LOST ->
          // A commit that lost a race may be refused too, and deserves another try.
          lose(
              op,
              op.intentRefusal() != null
                  && found.orElseThrow().snapshots().stream()
                      .filter(intent.get()::displacedBy)
                      .anyMatch(voids::made));
      case UNVERIFIABLE -> {
        return reread(
            op,
            null,
            Waiting.of(
                Waiting.Reason.UNVERIFIABLE,
                "A commit was forwarded, and the history that would show it was removed from the upstream catalog. An admin must close this entry."));
      }
      case UNDECIDED -> {
        boolean resend =
            mayResend(op, intent.get(), sender)
                && (round == 0 || op.intentRefusal() == null)
                && found.map(intent.get()::holdsFor).orElse(true);
        if (round > RESENDS || (resend && round == RESENDS)) {
          return notTaken(op);
        } else if (resend) {
          resend(op, table, intent.get());
        } else if (found.isEmpty()) {
          // A create has no number to use up. Without its dataset, no name leads to a late copy.
          lose(op, true);
        } else if (!takePlaceOf(op, table, intent.get(), found.get())) {
          return notTaken(op);
        }
      }
    }
    return reread(op, null, null);
  }

  /** A change of metadata alone uses up no number, so a second copy could revert a newer change. */
  private static boolean mayResend(Operation op, Commit intent, boolean sender) {
    if (op.workflowId() != null) {
      return !op.unwanted();
    }
    return Voids.isOne(op)
        || (sender && op.senderWaits() && (intent.creates() || !intent.snapshots().isEmpty()));
  }

  private void resend(Operation op, Dataset table, Commit intent) {
    Optional<StatementError> refusal = upstream.commit(table, intent.request()).map(Fence::refusal);
    if (refusal.isPresent() || op.intentRefusal() != null) {
      store.intents().noteRefusal(op, refusal.orElse(null));
    }
  }

  private void noteFirstRefusal(UUID operationId, Commit sent, String words) {
    Operation op = store.ledger().get(operationId);
    if (store.intents().request(op).filter(sent.toJson()::equals).isPresent()) {
      store.intents().noteRefusal(op, refusal(words));
    }
  }

  private static StatementError refusal(String words) {
    return StatementError.of(
        ErrorCode.INVALID_REQUEST, "The upstream catalog refuses the commit: " + words);
  }

  private void lose(Operation op, boolean givenUp) {
    StatementError refusal = op.intentRefusal();
    if (givenUp && refusal != null) {
      store.intents().loseToRefusal(op, refusal);
    } else {
      store.intents().lose(op);
    }
  }

  /**
   * Lands an empty snapshot in the intent's place, unless the intent gets there first.
   *
   * @return false if the upstream has taken neither yet
   */
  private boolean takePlaceOf(Operation op, Dataset table, Commit intent, TableMetadata base) {
    // While the upstream takes nothing, one empty snapshot is sent again and no more are made.
    Optional<Operation> underWay = voids.underWay(op, table);
    if (underWay.isPresent()) {
      return resolve(underWay.get().id()).waiting() == null;
    } else if (Voids.isOne(op) && intent.holdsFor(base)) {
      return false;
    }
    Commit empty = emptySnapshots.addTo(Commit.to(base), base);
    Operation filler = voids.open(table);
    forward(
        filler, OutsideEntries.ATTEMPT, table, Signature.of(filler).sign(empty), AffectedRows.NONE);
    return resolve(filler.id()).waiting() == null;
  }

  private Resolution notTaken(Operation op) {
    StatementError refusal = op.intentRefusal();
    return reread(
        op,
        null,
        Waiting.of(
            Waiting.Reason.CATALOG,
            "A commit was forwarded, and the upstream catalog has not taken it yet."
                + (refusal == null ? "" : " " + refusal.message())));
  }

  /** Another resolver may have been faster, so answers come from the row and not from the look. */
  private Resolution reread(
      Operation op, @Nullable TableMetadata table, @Nullable Waiting waiting) {
    Operation now = store.ledger().get(op.id());
    return new Resolution(
        now, table, now.intent() == Operation.IntentState.UNRESOLVED ? waiting : null);
  }

  private Dataset tableOf(Operation op) {
    return store.datasets().find(requireNonNull(op.datasetId())).orElseThrow();
  }
}
