package io.junction.service.write;

import io.junction.ledger.operation.Ledger;

/** The workflows that drive writes. */
public interface Workflows extends Ledger.Waker {
  /** Whether a workflow still drives its entry. Fails if that cannot be told. */
  boolean running(String workflowId);

  /** Asks a workflow to cancel its write. Like a wake, it is only a hint. */
  void cancel(String workflowId);
}
