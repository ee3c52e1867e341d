package io.junction.worker;

import static java.util.concurrent.CompletableFuture.delayedExecutor;

import io.junction.protocol.WriteRequest;
import io.junction.temporal.TaskQueues;
import io.junction.workflows.write.WriteProtocol;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflowservice.v1.ResetWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.client.WorkflowStub;
import io.temporal.client.WorkflowTargetOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts over the runs that other workflow code began, by a reset to their first task. The new run
 * has the old one's id, input, start time and signals, and the ledger knows where the write stands.
 *
 * <p>It does not wait for a replay to fail. The SDK matches local activities by position alone, so
 * one step could get another's result, and a run whose pending activity is gone never replays.
 */
final class OutdatedRuns {
  private static final Logger LOG = LoggerFactory.getLogger(OutdatedRuns.class);
  private static final String RUNNING =
      "ExecutionStatus = 'Running' AND TaskQueue IN ('%s', '%s')"
          .formatted(TaskQueues.WRITES, TaskQueues.UPKEEP);

  private final WorkflowClient client;
  private final String stamp =
      " workflows-" + checksum(WriteProtocol.class, TaskQueues.class, WriteRequest.class);

  OutdatedRuns(WorkflowClient client) {
    this.client = client;
  }

  /** Temporal records it with each task, so a history tells which code made it. */
  String workerIdentity() {
    return client.getOptions().getIdentity() + stamp;
  }

  /** Does it now, and again a minute later, because Temporal's list of runs lags behind them. */
  void startOver() {
    sweep();
    sweepLater();
  }

  private void sweepLater() {
    delayedExecutor(1, TimeUnit.MINUTES)
        .execute(
            () -> {
              if (!client.getWorkflowServiceStubs().isShutdown() && !sweep()) {
                sweepLater();
              }
            });
  }

  /** False if it has to be repeated. New writes do not wait for that. */
  private boolean sweep() {
    try {
      return client.listExecutions(RUNNING).filter(run -> !check(run)).count() == 0;
    } catch (RuntimeException e) {
      LOG.warn("Cannot list the workflows that another release may have left: {}", e.toString());
      return false;
    }
  }

  private boolean check(WorkflowExecutionMetadata listed) {
    WorkflowExecution run = listed.getExecution();
    try {
      history(run)
          .filter(HistoryEvent::hasWorkflowTaskCompletedEventAttributes)
          .findFirst()
          .filter(
              task -> !task.getWorkflowTaskCompletedEventAttributes().getIdentity().endsWith(stamp))
          .ifPresent(task -> reset(run, task.getEventId()));
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Cannot check or reset workflow {}: {}", run.getWorkflowId(), e.toString());
      return false;
    }
  }

  private void reset(WorkflowExecution run, long firstTask) {
    WorkflowStub workflow =
        client.newUntypedWorkflowStub(
            WorkflowTargetOptions.newBuilder().setWorkflowExecution(run).build());
    // A run that has ended may have told its caller of a refusal, and must not get another chance.
    if (workflow.describe().getStatus()
        != WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING) {
      return;
    }
    if (history(run).anyMatch(HistoryEvent::hasWorkflowExecutionCancelRequestedEventAttributes)) {
      // A reset keeps signals, and drops Temporal's own cancellation.
      workflow.signal("cancel");
    }
    var reset =
        ResetWorkflowExecutionRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .setWorkflowExecution(run)
            .setWorkflowTaskFinishEventId(firstTask)
            // Workers that start together make the same request.
            .setRequestId(run.getRunId())
            .setReason("Another release of Junction began this run.");
    var unused =
        client.getWorkflowServiceStubs().blockingStub().resetWorkflowExecution(reset.build());
    LOG.info("Workflow {} starts over, since another release began it", run.getWorkflowId());
  }

  private Stream<HistoryEvent> history(WorkflowExecution run) {
    return client.streamHistory(run.getWorkflowId(), run.getRunId());
  }

  /** Of all classes in the modules that hold these: the steps, their options and their payloads. */
  private static String checksum(Class<?>... members) {
    CRC32 checksum = new CRC32();
    for (Class<?> member : members) {
      Path module =
          Path.of(
              URI.create(member.getProtectionDomain().getCodeSource().getLocation().toString()));
      try (FileSystem jar = Files.isDirectory(module) ? null : FileSystems.newFileSystem(module);
          Stream<Path> files = Files.walk(jar == null ? module : jar.getPath("/"))) {
        for (Path file : files.filter(f -> f.toString().endsWith(".class")).sorted().toList()) {
          checksum.update(Files.readAllBytes(file));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return Long.toHexString(checksum.getValue());
  }
}
