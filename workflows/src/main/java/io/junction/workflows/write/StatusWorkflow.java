package io.junction.workflows.write;

import io.junction.contract.Actor;
import io.junction.contract.Statement;
import io.junction.temporal.StepOptions;
import io.junction.workflows.Failures;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.UUID;

/** Reads a ledger entry for a client that reaches only Temporal. */
@WorkflowInterface
public interface StatusWorkflow {
  /** The statement, without its SQL text, once it has ended or after at most 30 seconds. */
  @WorkflowMethod(name = "Status")
  Statement status(Actor actor, UUID operationId, int waitSeconds);

  /** One step. */
  final class Impl implements StatusWorkflow {
    @Override
    public Statement status(Actor actor, UUID operationId, int waitSeconds) {
      WriteSteps steps = Workflow.newActivityStub(WriteSteps.class, StepOptions.status());
      return Failures.failOnRefusal(
          () -> steps.status(actor, operationId, Math.min(waitSeconds, 30)));
    }
  }
}
