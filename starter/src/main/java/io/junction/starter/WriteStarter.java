package io.junction.starter;

import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import io.junction.temporal.SearchKeys;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.Payloads;
import io.junction.workflows.write.WriteWorkflow;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.common.SearchAttributes;

/** Starts write workflows, in the same way for the Java library and the HTTP API. */
public final class WriteStarter {
  private final WorkflowClient client;

  public WriteStarter(WorkflowClient client) {
    this.client = client;
  }

  /**
   * Starts the operation's workflow, or finds it if it was started before.
   *
   * @throws JunctionException with {@code TOO_LARGE}, or with {@code UNAVAILABLE} if Temporal does
   *     not answer within seconds, in which case the workflow may have started
   */
  public WorkflowStub start(WriteRequest request) {
    request.statement().checkSize();
    checkPayload(request);
    WorkflowStub workflow =
        WorkflowStub.fromTyped(client.newWorkflowStub(WriteWorkflow.class, options(request)));
    try {
      TemporalCalls.withDeadline(() -> workflow.start(request));
      return workflow;
    } catch (WorkflowExecutionAlreadyStarted e) {
      return client.newUntypedWorkflowStub(WorkflowIds.of(request.operationId()));
    } catch (JunctionException e) {
      throw new JunctionException(
          e.code(),
          e.detail() + " The write may have started: send it again with the same key.",
          e);
    }
  }

  private void checkPayload(WriteRequest request) {
    int bytes =
        client.getOptions().getDataConverter().toPayload(request).orElseThrow().getSerializedSize();
    if (bytes > Payloads.MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "Even compressed, the SQL and its parameters take %s bytes, and a workflow's input holds %s. Split the statement."
              .formatted(bytes, Payloads.MAX_BYTES));
    }
  }

  /** No timeout: one would end the workflow without settling the write. */
  private static WorkflowOptions options(WriteRequest request) {
    Actor actor = request.actor();
    return WorkflowOptions.newBuilder()
        .setWorkflowId(WorkflowIds.of(request.operationId()))
        .setTaskQueue(TaskQueues.WRITES)
        .setWorkflowIdConflictPolicy(
            WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING)
        .setWorkflowIdReusePolicy(WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
        .setDisableEagerExecution(false)
        .setStaticSummary(summary(actor))
        .setTypedSearchAttributes(
            SearchAttributes.newBuilder()
                .set(SearchKeys.WORKSPACE, keyword(actor.workspace()))
                .set(SearchKeys.PRINCIPAL, keyword(actor.principal()))
                .build())
        .build();
  }

  /** Temporal takes 400 bytes of JSON here, and an escaped character takes up to six. */
  private static String summary(Actor actor) {
    return "Write by " + code(actor.principal(), 36) + " in " + code(actor.workspace(), 24);
  }

  /** The Temporal UI reads a summary as Markdown. */
  private static String code(String name, int limit) {
    return "`" + Text.shorten(Text.oneLine(name).replace('`', '\''), limit) + "`";
  }

  private static String keyword(String name) {
    return Text.shorten(Text.storable(name), SearchKeys.MAX_LENGTH);
  }
}
