package io.junction.commit;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Storage;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.Outcome;
import io.junction.contract.StatementError;
import io.junction.ledger.Store;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Verdict;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Establishes an operation's outcome for good. The workflow and ratify both settle through it. */
public final class Settlement {
  private static final Logger LOG = LoggerFactory.getLogger(Settlement.class);

  private final Store store;
  private final Fence fence;
  private final UpstreamGateway upstream;
  private final Storage storage;

  public Settlement(Store store, Fence fence, UpstreamGateway upstream, Storage storage) {
    this.store = store;
    this.fence = fence;
    this.upstream = upstream;
    this.storage = storage;
  }

  /**
   * Revokes an attempt and resolves the operation's intent.
   *
   * @param ifNothingLanded the verdict for an operation that turns out to have no intent
   */
  public Verdict confirm(UUID id, int attempt, Function<Operation, Verdict> ifNothingLanded) {
    store.attempts().revoke(id, attempt);
    Fence.Resolution resolution = fence.resolve(id);
    Operation op = resolution.op();
    Verdict verdict =
        switch (op.intent()) {
          case LANDED -> new Verdict.Committed(Proofs.landed(op));
          case UNRESOLVED -> new Verdict.Unsettled(requireNonNull(resolution.waiting()));
          case NONE -> ifNothingLanded.apply(op);
        };
    if (verdict instanceof Verdict.Unsettled unsettled && op.attempt() == attempt) {
      store.attempts().setWaiting(id, unsettled.waiting());
    }
    return verdict;
  }

  /** Closes the entry, unless it is closed or the verdict no longer holds. */
  public boolean close(UUID id, Verdict verdict) {
    if (verdict instanceof Verdict.Committed committed) {
      return logged(id, Outcome.COMMITTED, store.closings().committed(id, committed.proof()));
    } else if (verdict instanceof Verdict.NoOp noOp) {
      return logged(id, Outcome.NO_OP, store.closings().noOp(id, noOp.attempt(), noOp.proof()));
    } else if (verdict instanceof Verdict.Aborted aborted) {
      return logged(
          id,
          Outcome.ABORTED,
          store.closings().aborted(id, aborted.attempt(), aborted.error(), aborted.proof()));
    }
    return false;
  }

  /** Closes the entry of an operation whose intent has landed, if it was open when it was read. */
  public void closeLanded(Operation op) {
    if (op.open()) {
      close(op.id(), new Verdict.Committed(Proofs.landed(op)));
    }
  }

  /** Settles an operation that is to have no further attempt, with this error if nothing landed. */
  public void giveUp(Operation op, StatementError error) {
    close(
        op.id(),
        confirm(
            op.id(),
            op.attempt(),
            now -> new Verdict.Aborted(op.attempt(), error, Proofs.nothingLanded(now))));
    compensate(op.id());
  }

  /** Deletes what an operation staged for tables that it did not create. Returns how many. */
  public int compensate(UUID id) {
    List<String> locations = store.staging().abandonedBy(id);
    locations.forEach(location -> sweep(id, location));
    store.closings().compensated(id);
    return locations.size();
  }

  /** A location that cannot be emptied stays on the list, and ratify tries it again. */
  private void sweep(UUID id, String location) {
    try {
      if (store.ledger().get(id).intentSerial() > 0) {
        // A create was forwarded and given up. A late copy makes a table that no name leads to.
        List<String> path = List.of(location.split("/", -1));
        upstream.dropIfPresent(
            TableIdentifier.of(path.get(path.size() - 2), path.get(path.size() - 1)));
      }
      storage.deleteAll(location);
      store.staging().swept(location);
    } catch (RuntimeException e) {
      LOG.warn("What operation {} staged at {} is not removed yet: {}", id, location, e.toString());
    }
  }

  private boolean logged(UUID id, Outcome outcome, boolean closed) {
    if (closed) {
      LOG.info("Operation {} is {}", id, outcome.code());
    }
    return closed;
  }
}
