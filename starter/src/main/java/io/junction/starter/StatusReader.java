package io.junction.starter;

import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.Failures;
import io.junction.workflows.write.StatusWorkflow;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowServiceException;
import io.temporal.client.WorkflowStub;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Reads the ledger as one actor, by running the status workflow. */
record StatusReader(WorkflowClient client, Actor actor) {
  /** How long a worker may take, beyond the wait that it was asked for. */
  private static final Duration GRACE = Duration.ofSeconds(15);

  Statement read(UUID id) {
    String detail =
        "No worker read the ledger within "
            + GRACE.toSeconds()
            + " seconds. Check that one is running.";
    return read(id, 0, GRACE)
        .orElseThrow(() -> new JunctionException(ErrorCode.UNAVAILABLE, detail));
  }

  /**
   * The entry once it has ended, or after {@code waitSeconds}.
   *
   * @return empty if no worker has answered within the limit
   * @throws JunctionException with {@code NOT_FOUND} if there is no such entry
   */
  Optional<Statement> read(UUID id, int waitSeconds, Duration limit) {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId("status-" + UUID.randomUUID())
            .setTaskQueue(TaskQueues.WRITES)
            .setWorkflowExecutionTimeout(GRACE.plusSeconds(waitSeconds))
            .setDisableEagerExecution(false)
            .setStaticSummary("Status of " + id)
            .build();
    WorkflowStub workflow =
        WorkflowStub.fromTyped(client.newWorkflowStub(StatusWorkflow.class, options));
    TemporalCalls.withDeadline(() -> workflow.start(actor, id, waitSeconds));
    try {
      return Optional.of(
          workflow.getResult(limit.toMillis(), TimeUnit.MILLISECONDS, Statement.class));
    } catch (TimeoutException | WorkflowNotFoundException e) {
      return Optional.empty();
    } catch (WorkflowFailedException e) {
      Failures.throwIfRefusal(e);
      return Optional.empty();
    } catch (WorkflowServiceException e) {
      throw TemporalCalls.unavailable(e);
    }
  }
}
