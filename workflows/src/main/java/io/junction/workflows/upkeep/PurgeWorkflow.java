package io.junction.workflows.upkeep;

import io.junction.temporal.StepOptions;
import io.temporal.activity.ActivityInterface;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Deletes the tables whose retention after their drop has passed. */
@WorkflowInterface
public interface PurgeWorkflow {

  /** Returns how many datasets it purged. */
  @WorkflowMethod(name = "Purge")
  int purge();

  /** The one step. */
  @ActivityInterface
  interface Step {
    /** A second run takes up the tables that the first did not finish. */
    int purge();
  }

  /** One step. */
  final class Impl implements PurgeWorkflow {
    @Override
    public int purge() {
      return Workflow.newActivityStub(
              Step.class, StepOptions.upkeep("Purge the tables that were dropped long enough ago"))
          .purge();
    }
  }
}
