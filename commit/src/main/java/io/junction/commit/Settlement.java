package io.junction.commit;

import static java.util.Objects.requireNonNull;

import io.junction.commit.recovery.Recovery;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.ledger.operation.TableIndex;
import io.junction.protocol.Verdict;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Establishes an operation's outcome for good. The workflow and ratify both settle through it. */
public final class Settlement {
  private static final Logger LOG = LoggerFactory.getLogger(Settlement.class);

  private final Ledger ledger;
  private final IntentResolver resolver;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final CommitFiles files;
  private final Leftovers leftovers;
  private final Recovery recovery;

  @Inject
  Settlement(
      Ledger ledger,
      IntentResolver resolver,
      TableIndex index,
      UpstreamCommits upstream,
      CommitFiles files,
      Leftovers leftovers,
      Recovery recovery) {
    this.recovery = recovery;
    this.leftovers = leftovers;
    this.ledger = ledger;
    this.resolver = resolver;
    this.index = index;
    this.upstream = upstream;
    this.files = files;
  }

  /**
   * Revokes an attempt and resolves the operation's intents. If they have landed, that closes the
   * entry.
   *
   * @param ifNothingLanded the verdict for an operation that turns out to have no intent
   */
  public Verdict confirm(UUID id, int attempt, Function<Operation, Verdict> ifNothingLanded) {
    // Nearly every entry has closed with its commit, and has nothing left to revoke or resolve.
    Operation before = ledger.get(id);
    if (before.committed() && before.state().phase() instanceof OperationState.Closed closed) {
      return new Verdict.Committed(closed.proof());
    }
    ledger.apply(id, new Event.Revoked(attempt));
    // In a restored ledger, an entry without an intent may have landed since.
    recovery.catchUpFor(id);
    IntentResolver.Resolution resolution = resolver.resolve(id);
    Operation op = resolution.op();
    if (op.committed() && op.state().phase() instanceof OperationState.Closed closed) {
      return new Verdict.Committed(closed.proof());
    }
    if (op.staged()) {
      return new Verdict.Committed(new Proof(Proof.Kind.INDEX, "It is staged in its transaction."));
    }
    Verdict verdict =
        op.committing()
            ? new Verdict.Unsettled(requireNonNull(resolution.waiting()))
            : ifNothingLanded.apply(op);
    if (verdict instanceof Verdict.Unsettled unsettled && op.attempt() == attempt) {
      ledger.apply(id, new Event.Delayed(unsettled.waiting()));
    }
    return verdict;
  }

  /**
   * Closes an entry of which nothing has landed. False if it is closed, or the verdict no longer
   * holds.
   */
  public boolean close(UUID id, Verdict verdict) {
    if (verdict instanceof Verdict.NoOp noOp) {
      return ledger.apply(id, new Event.Ended(noOp.attempt(), null, noOp.proof()));
    }
    return verdict instanceof Verdict.Aborted aborted
        && ledger.apply(id, new Event.Ended(aborted.attempt(), aborted.error(), aborted.proof()));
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

  /**
   * Ends an entry that was opened for another engine's request, which has no workflow to do that.
   */
  public void abortIfRefused(Operation op, RuntimeException failure) {
    if (!op.hasWorkflow() && Refusals.isRefusal(failure)) {
      giveUp(
          op,
          failure instanceof JunctionException own
              ? StatementError.of(own.code(), own.detail())
              : StatementError.of(ErrorCode.CONFLICT, String.valueOf(failure.getMessage())));
    }
  }

  /** Deletes what an operation staged for tables that it did not create. Returns how many. */
  public int compensate(UUID id) {
    // Read first: an entry that closes after the list is read has more to delete.
    Operation op = ledger.get(id);
    List<String> locations = index.abandonedBy(id);
    locations.forEach(location -> sweep(op, location));
    if (op.isTransaction() && !op.inTransaction() && !op.open()) {
      tidy(op);
    }
    if (!op.open()) {
      ledger.apply(id, new Event.Compensated());
    }
    return locations.size();
  }

  /** What cannot be deleted now stays noted, and ratify tries it again. */
  private void tidy(Operation transaction) {
    try {
      leftovers.delete(transaction);
    } catch (RuntimeException e) {
      LOG.warn("What transaction {} staged is not removed yet: {}", transaction.id(), e.toString());
    }
  }

  /** A location that cannot be emptied stays on the list, and ratify tries it again. */
  private void sweep(Operation op, String location) {
    try {
      if (op.state().intentSerial() > 0 || op.isTransaction()) {
        // A create was forwarded and given up. A late copy makes a table that no name leads to.
        List<String> path = List.of(location.split("/", -1));
        upstream.dropIfPresent(
            TableIdentifier.of(path.get(path.size() - 2), path.get(path.size() - 1)));
      }
      files.deleteAll(location);
      index.swept(location);
    } catch (RuntimeException e) {
      LOG.warn(
          "What operation {} staged at {} is not removed yet: {}", op.id(), location, e.toString());
    }
  }
}
