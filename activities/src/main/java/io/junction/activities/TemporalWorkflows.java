package io.junction.activities;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.junction.service.write.Workflows;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at, wakes and cancels the workflows of writes. */
@Singleton
public final class TemporalWorkflows implements Workflows {
  private static final Logger LOG = LoggerFactory.getLogger(TemporalWorkflows.class);

  private final WorkflowClient client;

  /** Messages are hints, since every waiter also looks again by itself, so a backlog drops them. */
  private final ThreadPoolExecutor messenger =
      new ThreadPoolExecutor(
          2,
          2,
          10,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(1_000),
          new ThreadPoolExecutor.DiscardOldestPolicy());

  @Inject
  TemporalWorkflows(WorkflowClient client) {
    this.client = client;
    messenger.allowCoreThreadTimeOut(true);
  }

  @Override
  public boolean running(String workflowId) {
    DescribeWorkflowExecutionRequest request =
        DescribeWorkflowExecutionRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .setExecution(WorkflowExecution.newBuilder().setWorkflowId(workflowId))
            .build();
    try {
      return client
              .getWorkflowServiceStubs()
              .blockingStub()
              .describeWorkflowExecution(request)
              .getWorkflowExecutionInfo()
              .getStatus()
          == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.NOT_FOUND) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void wake(String workflowId) {
    send(workflowId, "wake");
  }

  @Override
  public void cancel(String workflowId) {
    send(workflowId, "cancel");
  }

  private void send(String workflowId, String signal) {
    messenger.execute(
        () -> {
          try {
            client.newUntypedWorkflowStub(workflowId).signal(signal);
          } catch (RuntimeException e) {
            LOG.debug("Workflow {} was not told", workflowId, e);
          }
        });
  }
}
