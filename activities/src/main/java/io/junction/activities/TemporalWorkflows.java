package io.junction.activities;

import io.junction.service.write.Workflows;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowNotFoundException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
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
          2, 2, 10, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1_000), new DiscardOldestPolicy());

  @Inject
  TemporalWorkflows(WorkflowClient client) {
    this.client = client;
    messenger.allowCoreThreadTimeOut(true);
  }

  @Override
  public boolean running(String workflowId) {
    try {
      return client.newUntypedWorkflowStub(workflowId).describe().getStatus()
          == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING;
    } catch (WorkflowNotFoundException e) {
      return false;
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
