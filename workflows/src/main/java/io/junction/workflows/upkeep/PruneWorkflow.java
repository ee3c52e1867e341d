package io.junction.workflows.upkeep;

import io.junction.temporal.StepOptions;
import io.temporal.activity.ActivityInterface;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Deletes what has outlived its lifetime. It never touches a table or a ledger entry's outcome. */
@WorkflowInterface
public interface PruneWorkflow {
  @WorkflowMethod(name = "Prune")
  Report prune();

  /** How many idempotency keys were freed, and query results and access events deleted. */
  record Report(long keys, long results, long events) {}

  /** Its one step. */
  @ActivityInterface
  interface Step {
    /** Works in small transactions. A second run takes what the first left. */
    Report prune();
  }

  /** One step. */
  final class Protocol implements PruneWorkflow {
    @Override
    public Report prune() {
      return Workflow.newActivityStub(
              Step.class, StepOptions.upkeep("Delete old keys, results and events"))
          .prune();
    }
  }
}
