package io.junction.commit;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import jakarta.inject.Inject;
import java.util.UUID;
import java.util.function.Predicate;

/** Picks the moment as of which a statement or a transaction reads its tables. */
public final class Moments {
  private final Operations operations;
  private final IntentResolver resolver;

  @Inject
  Moments(Operations operations, IntentResolver resolver) {
    this.operations = operations;
    this.resolver = resolver;
  }

  /**
   * What a statement sees: what its transaction does, or else several tables as of one moment. A
   * commit to one table needs no settling for that, since it cannot be seen in part.
   */
  public Isolation of(Isolation transaction, UUID workspaceId, boolean severalTables) {
    return transaction.moment() != null || !severalTables
        ? transaction
        : Isolation.asOf(take(workspaceId, op -> op.editsIndex() || op.intents().size() > 1));
  }

  /** For a transaction, which must find a table the same each time that it looks. */
  public long forTransaction(UUID workspaceId) {
    return take(workspaceId, op -> true);
  }

  /** An intent from before the moment must not land after the reader's first look. */
  private long take(UUID workspaceId, Predicate<Operation> matters) {
    long moment = operations.nextMoment(workspaceId);
    for (Operation op : operations.committingIn(workspaceId)) {
      Waiting waiting = matters.test(op) ? resolver.resolve(op.id()).waiting() : null;
      if (waiting != null && waiting.reason() != Waiting.Reason.UNVERIFIABLE) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "The tables cannot be read as of one moment until operation "
                + op.id()
                + " is settled. "
                + waiting.detail());
      }
    }
    return moment;
  }
}
