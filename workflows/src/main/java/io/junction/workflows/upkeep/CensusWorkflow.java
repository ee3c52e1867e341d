package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Compares the index with the upstream catalog. It counts and never repairs. */
@WorkflowInterface
public interface CensusWorkflow {
  @WorkflowMethod(name = "Census")
  Upkeep.CensusReport census();

  /** One step. */
  final class Impl implements CensusWorkflow {
    @Override
    public Upkeep.CensusReport census() {
      return UpkeepCalls.call("Compare the index with the upstream catalog", UpkeepSteps::census);
    }
  }
}
