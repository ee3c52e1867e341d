package io.junction.ledger.operation;

import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.index.Index;
import io.junction.ledger.index.SharedIndex;
import io.junction.ledger.index.StagedIndex;
import jakarta.inject.Inject;

/** Finds the index that a statement sees. */
public final class Indexes {
  private final SharedIndex shared;
  private final StagedChanges staged;

  @Inject
  Indexes(SharedIndex shared, StagedChanges staged) {
    this.shared = shared;
    this.staged = staged;
  }

  /** To read. */
  public Index of(Isolation view) {
    return view.transactionId() == null
        ? shared
        : new StagedIndex(
            shared,
            staged.edits(view),
            edit -> {
              throw new IllegalStateException("Only an attempt stages an edit");
            });
  }

  /** To read, and to change inside a change set. */
  public Index of(Caller.Member caller) {
    return caller instanceof Caller.Attempt attempt && attempt.op().inTransaction()
        ? new StagedIndex(
            shared, staged.edits(caller.isolation()), edit -> staged.add(attempt.op(), edit))
        : of(caller.isolation());
  }
}
