package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Gives orphans logical names, changing the index only. */
@WorkflowInterface
public interface AdoptWorkflow {
  @WorkflowMethod(name = "Adopt")
  Upkeep.RepairReport adopt(Upkeep.AdoptRequest request);

  /** One step. */
  final class Impl implements AdoptWorkflow {
    @Override
    public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
      return UpkeepCalls.call("Adopt " + request.summary(), s -> s.adopt(request));
    }
  }
}
