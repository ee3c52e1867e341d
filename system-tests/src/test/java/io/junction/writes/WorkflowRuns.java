package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.contract.Statement;
import io.junction.contract.Waiting;
import io.junction.lab.Lake;
import io.junction.temporal.Schedules;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflowservice.v1.DeleteWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.ResetWorkflowExecutionRequest;
import io.temporal.client.WorkflowStub;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleHandle;
import io.temporal.common.WorkflowExecutionHistory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/** What an operator does to a write's workflow in Temporal, and the waits that go with it. */
record WorkflowRuns(Lake lake) {
  /** It keeps every core of Spark busy, for days. */
  static final String ENDLESS = "SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 64)";

  static void until(Runnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread()
        .ignoreExceptions()
        .untilAsserted(assertion::run);
  }

  Statement now(Statement statement) {
    return lake.client().get(statement.id(), Duration.ZERO);
  }

  Waiting awaitWaiting(Statement statement, Waiting.Reason reason) {
    AtomicReference<Waiting> seen = new AtomicReference<>();
    until(
        () -> {
          seen.set(now(statement).waiting());
          assertThat(seen.get()).extracting(Waiting::reason).isEqualTo(reason);
        });
    return seen.get();
  }

  WorkflowStub workflow(Statement statement) {
    return lake.temporal().newUntypedWorkflowStub(statement.workflowId());
  }

  void awaitEnd(Statement statement) {
    until(() -> assertThat(workflow(statement).describe().getCloseTime()).isNotNull());
  }

  WorkflowExecutionHistory history(Statement statement) {
    return lake.temporal().fetchHistory(statement.workflowId());
  }

  /** The events that the workflow can be reset to. */
  List<Long> resetPoints(Statement statement) {
    return resetPoints(statement.workflowId());
  }

  private List<Long> resetPoints(String workflowId) {
    return lake.temporal().fetchHistory(workflowId).getEvents().stream()
        .filter(HistoryEvent::hasWorkflowTaskCompletedEventAttributes)
        .map(HistoryEvent::getEventId)
        .toList();
  }

  void reset(Statement statement, long eventId) {
    reset(statement.workflowId(), eventId);
  }

  void resetToStart(String workflowId) {
    reset(workflowId, resetPoints(workflowId).get(0));
  }

  private void reset(String workflowId, long eventId) {
    var unused =
        lake.temporal()
            .getWorkflowServiceStubs()
            .blockingStub()
            .resetWorkflowExecution(
                ResetWorkflowExecutionRequest.newBuilder()
                    .setNamespace("default")
                    .setWorkflowExecution(execution(workflowId))
                    .setWorkflowTaskFinishEventId(eventId)
                    .setRequestId(UUID.randomUUID().toString())
                    .setReason("test")
                    .build());
  }

  void deleteHistory(Statement statement) {
    awaitEnd(statement);
    var unused =
        lake.temporal()
            .getWorkflowServiceStubs()
            .blockingStub()
            .deleteWorkflowExecution(
                DeleteWorkflowExecutionRequest.newBuilder()
                    .setNamespace("default")
                    .setWorkflowExecution(execution(statement.workflowId()))
                    .build());
    until(() -> assertThatThrownBy(() -> history(statement)).hasStackTraceContaining("NOT_FOUND"));
  }

  ScheduleHandle schedule(String id) {
    return ScheduleClient.newInstance(lake.temporal().getWorkflowServiceStubs()).getHandle(id);
  }

  /** Runs the scheduled ratify now, without waiting for its interval, until the assertion holds. */
  void ratifyUntil(Runnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .pollInSameThread()
        .untilAsserted(
            () -> {
              schedule(Schedules.RATIFY).trigger();
              assertion.run();
            });
  }

  private static WorkflowExecution execution(String workflowId) {
    return WorkflowExecution.newBuilder().setWorkflowId(workflowId).build();
  }
}
