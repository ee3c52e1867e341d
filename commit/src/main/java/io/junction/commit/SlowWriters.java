package io.junction.commit;

import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.operation.CommitQueue;
import jakarta.inject.Inject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a place in the {@link CommitQueue} for another engine, or an append on Spark, from a
 * conflict until its next try has ended. Each needs longer from its look at the head to its commit
 * than a stream of the workers' appends leaves it.
 */
final class SlowWriters {
  private static final Logger LOG = LoggerFactory.getLogger(SlowWriters.class);

  private final CommitQueue queue;

  @Inject
  SlowWriters(CommitQueue queue) {
    this.queue = queue;
  }

  void after(Caller caller, ChangeSet changes, CommitResult result) {
    if (!(caller instanceof Caller.Member member) || hasTurn(member)) {
      return;
    }
    String writer =
        member.gated()
            ? "operation " + member.statementId()
            : "engine " + member.subject().principal();
    try {
      for (ChangeSet.TableChange change : changes.tables()) {
        if (result instanceof CommitResult.Conflict) {
          queue.join(change.table(), writer);
        } else if (result instanceof CommitResult.Landed) {
          queue.leave(change.table(), writer);
        }
      }
    } catch (JunctionException unavailable) {
      // The result is known, and its caller needs it.
      LOG.debug("The queue of commits was not updated", unavailable);
    }
  }

  /** Appends wait for such a write already, or it only stages its commit. */
  private static boolean hasTurn(Caller.Member member) {
    return member.gated()
        && !(member instanceof Caller.Attempt attempt
            && attempt.op().sharesTurn()
            && !attempt.op().inTransaction());
  }
}
