package io.junction.catalog.fence;

import static java.util.Objects.requireNonNull;

import io.junction.catalog.upstream.Upstream;
import io.junction.catalog.upstream.UpstreamGateway;
import io.junction.contract.AffectedRows;
import io.junction.contract.JunctionException;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Intents;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.workflows.write.Action;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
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
  private static final Duration VOID_LIFETIME = Duration.ofSeconds(15);
  private static final String VOID = "VOID";

  private final Store store;
  private final UpstreamGateway upstream;
  private final EmptySnapshots emptySnapshots;
  private final CommitFiles files;

  public Fence(
      Store store, UpstreamGateway upstream, EmptySnapshots emptySnapshots, CommitFiles files) {
    this.store = store;
    this.upstream = upstream;
    this.emptySnapshots = emptySnapshots;
    this.files = files;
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
      upstream.commit(table, signed.request());
    }
    return stored;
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

  /** Resolves the operation's intent if it has one, sending it again when that is the only way. */
  public Resolution resolve(UUID operationId) {
    Resolution last = new Resolution(store.ledger().get(operationId), null, null);
    for (int round = 0;
        last.op().intent() == Operation.IntentState.UNRESOLVED && last.waiting() == null;
        round++) {
      last = resolveOnce(last.op(), round);
    }
    Operation op = last.op();
    if (op.intent() == Operation.IntentState.LANDED && op.open() && op.workflowId() == null) {
      // No workflow will come to close another engine's entry.
      store.closings().committed(op.id(), Proofs.landed(op));
    }
    return last;
  }

  private Resolution resolveOnce(Operation op, int round) {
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
      case LOST -> store.intents().lose(op);
      case UNVERIFIABLE -> {
        return reread(
            op,
            null,
            Waiting.of(
                Waiting.Reason.UNVERIFIABLE,
                "A commit was forwarded, and the history that would show it was removed from the upstream catalog. An admin must close this entry."));
      }
      case UNDECIDED -> {
        if (round > RESENDS || (round == RESENDS && !op.unwanted())) {
          return reread(
              op,
              null,
              Waiting.of(
                  Waiting.Reason.CATALOG,
                  "A commit was forwarded, and the upstream catalog has not taken it yet."));
        } else if (found.isEmpty()) {
          resendCreate(op, table, intent.get(), round == RESENDS);
        } else if (round == RESENDS
            || !intent.get().holdsFor(found.get())
            || upstream.commit(table, intent.get().request()) == UpstreamGateway.Reply.REFUSED) {
          useUpNumber(op, table, intent.get(), found.get());
        }
      }
    }
    return reread(op, null, null);
  }

  /**
   * A create has no sequence number to use up. But its table is reachable only through its dataset,
   * so one that the upstream keeps refusing can be given up by never making that dataset visible.
   */
  private void resendCreate(Operation op, Dataset table, Commit intent, boolean lastChance) {
    if (upstream.commit(table, intent.request()) == UpstreamGateway.Reply.REFUSED && lastChance) {
      store.intents().lose(op);
    }
  }

  /**
   * Lands an empty snapshot on the intent's sequence number, unless the intent gets there first.
   */
  private void useUpNumber(Operation op, Dataset table, Commit intent, TableMetadata base) {
    // While the upstream takes nothing, one empty snapshot is sent again and no more are made.
    Optional<Operation> underWay =
        store.intents().unresolvedOn(table).stream()
            .filter(other -> other.verb().equals(VOID) && other.createdAt().isAfter(op.createdAt()))
            .findFirst();
    if (underWay.isPresent()) {
      resolve(underWay.get().id());
    } else if (!op.verb().equals(VOID) || !intent.holdsFor(base)) {
      OutsideEntries.Writer writer =
          new OutsideEntries.Writer(op.workspaceId(), "junction", OutsideEntries.FENCE, null);
      Operation filler =
          store
              .outside()
              .open(writer, VOID, Action.WRITE_DATA, table.fullName(), table.id(), VOID_LIFETIME);
      Commit empty = emptySnapshots.addTo(Commit.to(base), base);
      forward(
          filler,
          OutsideEntries.ATTEMPT,
          table,
          Signature.of(filler).sign(empty),
          AffectedRows.NONE);
      resolve(filler.id());
    }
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
