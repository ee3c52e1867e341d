package io.junction.workflows.upkeep;

import io.junction.protocol.PruneReport;
import io.junction.temporal.StepOptions;
import io.temporal.activity.ActivityInterface;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Deletes what has outlived its lifetime. It never touches a table or a ledger entry's outcome. */
@WorkflowInterface
public interface PruneWorkflow {
  @WorkflowMethod(name = "Prune")
  PruneReport prune();

  /** Its one step. */
  @ActivityInterface
  interface Step {
    /** Works in small transactions. A second run takes what the first left. */
    PruneReport prune();
  }

  /** One step. */
  final class Impl implements PruneWorkflow {
    @Override
    public PruneReport prune() {
      return Workflow.newActivityStub(
              Step.class, StepOptions.upkeep("Delete old keys, results and events"))
          .prune();
    }
  }
}
