package io.junction.face;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Fence;
import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Operation;

/**
 * Settles an engine's unresolved commits to a table before it is shown the table. One that was
 * answered 500 looks at the table, and if its commit is not there, deletes its files or writes the
 * rows again. What it saw must stay true.
 */
final class PendingCommits {
  private final Lake lake;
  private final Store store;

  PendingCommits(Lake lake) {
    this.lake = lake;
    this.store = lake.store();
  }

  /**
   * Only for the commit's own principal, and for a write that has reserved the table. Settling can
   * wait and fail, and other readers have no files at stake.
   */
  void settle(Caller caller, Lookups.Address at) {
    Caller.Attempting attempt = caller.attempt();
    boolean reserved =
        attempt != null && attempt.op().reservesTarget() && attempt.targets(at.fullName());
    if (!reserved && caller.admitted() != null) {
      return;
    }
    for (Operation op : store.intents().unresolvedOfEngines(caller.subject().workspace().id())) {
      boolean own = !reserved && op.principal().equals(caller.subject().principal());
      if ((own || reserved) && isFor(op, at)) {
        settle(op, own);
      }
    }
  }

  private void settle(Operation op, boolean own) {
    Fence.Resolution resolution = lake.fence().resolve(op.id());
    Waiting waiting = resolution.waiting();
    if (resolution.op().intent() == Operation.IntentState.NONE && op.claimSeconds() == null) {
      lake.settlement()
          .giveUp(
              op,
              StatementError.of(
                  ErrorCode.ABANDONED, "The commit did not land, and never will. Write it again."));
    } else if (own && waiting != null && waiting.reason() != Waiting.Reason.UNVERIFIABLE) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "Your commit "
              + op.id()
              + " to this table is not settled yet. Keep its files, and try again. "
              + waiting.detail());
    }
  }

  private boolean isFor(Operation op, Lookups.Address at) {
    return store
        .datasets()
        .find(requireNonNull(op.datasetId()))
        .filter(table -> Names.same(table.fullName(), at.fullName()))
        .isPresent();
  }
}
