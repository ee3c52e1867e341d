package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Removes phantoms from the index. */
@WorkflowInterface
public interface ForgetWorkflow {
  @WorkflowMethod(name = "Forget")
  Upkeep.RepairReport forget(Upkeep.ForgetRequest request);

  /** One step. */
  final class Impl implements ForgetWorkflow {
    @Override
    public Upkeep.RepairReport forget(Upkeep.ForgetRequest request) {
      return UpkeepCalls.call(
          "Forget " + request.tables().size() + " phantoms", s -> s.forget(request));
    }
  }
}
