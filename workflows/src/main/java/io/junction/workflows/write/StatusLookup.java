package io.junction.workflows.write;

import io.junction.contract.Actor;
import io.junction.contract.Statement;
import io.junction.temporal.StepOptions;
import io.junction.workflows.Failures;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Workflow;
import java.util.UUID;

/** Reads a ledger entry through one activity. */
public final class StatusLookup implements StatusWorkflow {
  @Override
  public Statement status(Actor actor, UUID operationId, int waitSeconds) {
    try {
      return Workflow.newActivityStub(WriteSteps.class, StepOptions.status())
          .status(actor, operationId, Math.min(waitSeconds, 30));
    } catch (ActivityFailure failure) {
      Failures.rethrowRefusal(failure);
      throw failure;
    }
  }
}
