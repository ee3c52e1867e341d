package io.junction.workflows;

import io.junction.temporal.SearchKeys;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;

/** A Temporal in memory that is set up as Junction needs it. */
public final class TestTemporal {
  /** A cold JVM on a busy machine would pass for a deadlock. */
  public static final WorkerOptions WORKER =
      WorkerOptions.newBuilder().setDefaultDeadlockDetectionTimeout(60_000).build();

  private TestTemporal() {}

  public static TestWorkflowEnvironment environment() {
    TestEnvironmentOptions.Builder options =
        TestEnvironmentOptions.newBuilder()
            .setUseTimeskipping(false)
            .setWorkflowClientOptions(
                WorkflowClientOptions.newBuilder()
                    .setIdentity("test")
                    .setDataConverter(Payloads.converter())
                    .build());
    SearchKeys.all()
        .forEach(
            key ->
                options.registerSearchAttribute(
                    key.getName(), IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD));
    return TestWorkflowEnvironment.newInstance(options.build());
  }

  /** Requires that the worker's code, run again on the workflow's first run, does the same. */
  public static void assertReplays(WorkflowClient client, Worker worker, String workflowId)
      throws Exception {
    String firstRun =
        client
            .fetchHistory(workflowId)
            .getEvents()
            .get(0)
            .getWorkflowExecutionStartedEventAttributes()
            .getFirstExecutionRunId();
    worker.replayWorkflowExecution(client.fetchHistory(workflowId, firstRun));
  }
}
