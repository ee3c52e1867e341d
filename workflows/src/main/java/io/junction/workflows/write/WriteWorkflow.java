package io.junction.workflows.write;

import io.junction.contract.Statement;
import io.junction.protocol.WriteRequest;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/**
 * One SQL write, from admission to its closed ledger entry. Released starters depend on its type,
 * input, result and signals. Its steps may change freely.
 */
@WorkflowInterface
public interface WriteWorkflow {
  /**
   * Runs the write. The statement it returns has no SQL text; when another operation holds the key
   * it is that operation's, and may still be running. A refused, failed or cancelled write fails
   * the workflow in a way that {@link Failures} reads.
   */
  @WorkflowMethod(name = "Write")
  Statement write(WriteRequest request);

  /** Says that the ledger changed in a way the write may be waiting for. */
  @SignalMethod(name = "wake")
  void wake();

  /**
   * Asks to cancel the write. Temporal's own cancellation does the same, but the SDK then ends the
   * workflow as cancelled even if the commit got there first.
   */
  @SignalMethod(name = "cancel")
  void cancel();

  /** Asks an open transaction to commit. */
  @SignalMethod(name = "commit")
  void commit();
}
