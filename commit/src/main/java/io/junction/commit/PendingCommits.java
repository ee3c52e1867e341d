package io.junction.commit;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import jakarta.inject.Inject;

/**
 * Settles an engine's unresolved commits to a table before it is shown the table. One that was
 * answered 500 looks at the table, and if its commit is not there, deletes its files or writes the
 * rows again. What it saw must stay true.
 */
public final class PendingCommits {
  private final Operations operations;
  private final TableIndex index;
  private final IntentResolver resolver;
  private final Settlement settlement;

  @Inject
  PendingCommits(
      Operations operations, TableIndex index, IntentResolver resolver, Settlement settlement) {
    this.operations = operations;
    this.index = index;
    this.resolver = resolver;
    this.settlement = settlement;
  }

  /**
   * Only for the commit's own principal, and for a write that has reserved the table. Settling can
   * wait and fail, and other readers have no files at stake.
   */
  public void settle(Caller.Member reader, String fullName) {
    boolean reserved =
        reader instanceof Caller.Attempt attempt
            && attempt.op().state().reservesTarget()
            && attempt.targets(fullName);
    if (!reserved && reader.gated()) {
      return;
    }
    for (Operation op : operations.committingIn(reader.subject().workspace().id())) {
      boolean own = !reserved && op.principal().equals(reader.subject().principal());
      if (op.driver().isOtherEngine() && (own || reserved) && commitsTo(op, fullName)) {
        settle(op, own);
      }
    }
  }

  private void settle(Operation op, boolean own) {
    IntentResolver.Resolution resolution = resolver.resolve(op.id());
    Waiting waiting = resolution.waiting();
    if (waiting == null && resolution.op().open() && op.driver() instanceof Driver.Engine) {
      settlement.giveUp(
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

  private boolean commitsTo(Operation op, String fullName) {
    return op.intents().stream()
        .flatMap(intent -> index.find(intent.datasetId()).stream())
        .anyMatch(table -> Names.same(table.fullName(), fullName));
  }
}
