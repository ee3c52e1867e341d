package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.UUID;

/** Closes an unverifiable entry as aborted if its table gained no snapshot in its window. */
@WorkflowInterface
public interface ReconcileWorkflow {
  @WorkflowMethod(name = "Reconcile")
  Upkeep.Ruling reconcile(UUID operationId, boolean apply);

  /** One step. */
  final class Impl implements ReconcileWorkflow {
    @Override
    public Upkeep.Ruling reconcile(UUID operationId, boolean apply) {
      return UpkeepCalls.call(
          "Examine the table's history over the entry's window",
          s -> s.reconcile(operationId, apply));
    }
  }
}
