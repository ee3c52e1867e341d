package io.junction.chaos;

import static java.util.Objects.requireNonNull;

import io.grpc.StatusRuntimeException;
import io.junction.client.JunctionClient;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflowservice.v1.ResetWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiPredicate;
import org.jdbi.v3.core.JdbiException;

/** What users and operators do to a running write, through the API and through Temporal. */
record WorkflowFaults(Lake lake, List<JunctionClient> workers) {
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final String REASON = "junction chaos";

  Map<FaultKind, Injection> all() {
    return Map.of(
        FaultKind.CANCEL_STATEMENT, onOpenEntry(this::cancel),
        FaultKind.TERMINATE_WORKFLOW, onOpenEntry(this::terminate),
        FaultKind.RESET_WORKFLOW, onOpenEntry(this::reset));
  }

  private Injection onOpenEntry(BiPredicate<Entry, Random> hit) {
    return (random, wanted) -> {
      while (wanted.getAsBoolean()) {
        Optional<Entry> victim = openEntry(random);
        if (victim.isPresent() && hit.test(victim.get(), random)) {
          return Optional.of(victim.get().id().toString());
        }
        Thread.sleep(PAUSE.toMillis());
      }
      return Optional.empty();
    };
  }

  private Optional<Entry> openEntry(Random random) {
    try {
      List<Entry> open = lake.inspector().runningWrites();
      return open.isEmpty() ? Optional.empty() : Optional.of(Injection.oneOf(random, open));
    } catch (JdbiException postgresIsDown) {
      return Optional.empty();
    }
  }

  /** A write that had ended otherwise may have done so before the request, so it does not count. */
  private boolean cancel(Entry entry, Random random) {
    try {
      JunctionClient worker = Injection.oneOf(random, workers).withPatience(Duration.ZERO);
      State state = worker.cancel(entry.id()).state();
      return state == State.RUNNING || state == State.CANCELLED;
    } catch (JunctionException workerIsDown) {
      return false;
    }
  }

  private boolean terminate(Entry entry, Random unused) {
    try {
      lake.temporal().newUntypedWorkflowStub(requireNonNull(entry.workflowId())).terminate(REASON);
      return true;
    } catch (WorkflowException endedOrDown) {
      return false;
    }
  }

  /** Goes back to any of the workflow's tasks, as the Reset button of the Temporal UI does. */
  private boolean reset(Entry entry, Random random) {
    String workflowId = requireNonNull(entry.workflowId());
    WorkflowClient temporal = lake.temporal();
    try {
      List<Long> tasks =
          temporal
              .streamHistory(workflowId)
              .filter(HistoryEvent::hasWorkflowTaskCompletedEventAttributes)
              .map(HistoryEvent::getEventId)
              .toList();
      if (tasks.isEmpty()) {
        return false;
      }
      var request =
          ResetWorkflowExecutionRequest.newBuilder()
              .setNamespace(temporal.getOptions().getNamespace())
              .setWorkflowExecution(WorkflowExecution.newBuilder().setWorkflowId(workflowId))
              .setWorkflowTaskFinishEventId(Injection.oneOf(random, tasks))
              .setRequestId(UUID.randomUUID().toString())
              .setReason(REASON);
      var service = temporal.getWorkflowServiceStubs().blockingStub();
      return !service.resetWorkflowExecution(request.build()).getRunId().isEmpty();
    } catch (StatusRuntimeException temporalIsDown) {
      return false;
    }
  }
}
