package io.junction.activities;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.WorkflowIds;
import io.junction.service.erase.WorkflowHistories;
import io.junction.temporal.SearchKeys;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.api.workflowservice.v1.DeleteWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DataConverterException;
import io.temporal.payload.codec.PayloadCodecException;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** Finds and deletes workflows' histories in Temporal. */
public final class TemporalHistories implements WorkflowHistories {
  private static final int IDS_PER_QUERY = 100;
  private static final String STATUS_WORKFLOW = "Status";

  /** A write gets its outcome attribute as its entry opens. */
  private static final String BYSTANDERS =
      "WorkflowType = '%1$s' OR (WorkflowType = 'Write' AND (%2$s IS NULL OR %2$s = 'replayed'))"
          .formatted(STATUS_WORKFLOW, SearchKeys.OUTCOME.getName());

  private final WorkflowClient client;

  @Inject
  TemporalHistories(WorkflowClient client) {
    this.client = client;
  }

  /** Only Temporal's list has the earlier runs, and it lags, so the latest is asked for by id. */
  @Override
  public List<Run> runsOf(List<String> workflowIds) {
    Set<Run> runs = new LinkedHashSet<>();
    for (String id : workflowIds) {
      describe(new Run(id, "")).ifPresent(latest -> runs.add(runOf(latest.getExecution())));
    }
    for (List<String> some : Lists.partition(workflowIds, IDS_PER_QUERY)) {
      list(some.stream().collect(joining("', '", "WorkflowId IN ('", "')"))).stream()
          .map(listed -> runOf(listed.getExecution()))
          .filter(run -> !runs.contains(run) && status(run) != Status.GONE)
          .forEachOrdered(runs::add);
    }
    return List.copyOf(runs);
  }

  @Override
  public List<Bystander> bystanders(String workspace) {
    List<Bystander> found = new ArrayList<>();
    for (WorkflowExecutionMetadata listed : list(BYSTANDERS)) {
      Run run = runOf(listed.getExecution());
      (listed.getWorkflowType().equals(STATUS_WORKFLOW)
              ? askedAbout(run, workspace)
              : written(listed, workspace))
          .filter(operation -> status(run) == Status.ENDED)
          .ifPresent(operation -> found.add(new Bystander(run, operation)));
    }
    return found;
  }

  @Override
  public Status status(Run run) {
    return describe(run)
        .map(
            info ->
                info.getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING
                    ? Status.RUNNING
                    : Status.ENDED)
        .orElse(Status.GONE);
  }

  @Override
  public void delete(Run run) {
    var request =
        DeleteWorkflowExecutionRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .setWorkflowExecution(execution(run))
            .build();
    var unused =
        call(
            () -> client.getWorkflowServiceStubs().blockingStub().deleteWorkflowExecution(request));
  }

  /** A starter may spell the workspace's name in any case, so no query can match it. */
  private static Optional<UUID> written(WorkflowExecutionMetadata write, String workspace) {
    return Optional.ofNullable(write.getTypedSearchAttributes().get(SearchKeys.WORKSPACE))
        .filter(name -> Names.same(name, workspace))
        .flatMap(name -> WorkflowIds.operationOf(write.getExecution().getWorkflowId()))
        .flatMap(Transactions::asId);
  }

  /** Released starters say only in its input what a status workflow is about. */
  private Optional<UUID> askedAbout(Run run, String workspace) {
    DataConverter converter = client.getOptions().getDataConverter();
    Optional<Payloads> input =
        call(() -> client.streamHistory(run.workflowId(), run.runId()).findFirst())
            .flatMap(first -> first)
            .map(first -> first.getWorkflowExecutionStartedEventAttributes().getInput());
    try {
      return input.isPresent()
              && Names.same(
                  converter.fromPayloads(0, input, Actor.class, Actor.class).workspace(), workspace)
          ? Optional.of(converter.fromPayloads(1, input, UUID.class, UUID.class))
          : Optional.empty();
    } catch (DataConverterException | PayloadCodecException unreadable) {
      // Its key is retired, so nobody can read the rest of it either.
      return Optional.empty();
    }
  }

  private List<WorkflowExecutionMetadata> list(String query) {
    return call(() -> client.listExecutions(query).toList()).orElseThrow();
  }

  private Optional<WorkflowExecutionInfo> describe(Run run) {
    var request =
        DescribeWorkflowExecutionRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .setExecution(execution(run))
            .build();
    return call(
        () ->
            client
                .getWorkflowServiceStubs()
                .blockingStub()
                .describeWorkflowExecution(request)
                .getWorkflowExecutionInfo());
  }

  /** Empty if Temporal has no such workflow. */
  private static <T> Optional<T> call(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (StatusRuntimeException e) {
      Code code = e.getStatus().getCode();
      if (code == Code.NOT_FOUND) {
        return Optional.empty();
      }
      throw code == Code.PERMISSION_DENIED
          ? new JunctionException(
              ErrorCode.NOT_AUTHORIZED,
              "Temporal does not let the workers list, read or delete workflows. Ask an operator to allow it.",
              e)
          : new JunctionException(
              ErrorCode.UNAVAILABLE, "Temporal did not serve a call (" + code + ").", e);
    }
  }

  private static Run runOf(WorkflowExecution execution) {
    return new Run(execution.getWorkflowId(), execution.getRunId());
  }

  private static WorkflowExecution execution(Run run) {
    return WorkflowExecution.newBuilder()
        .setWorkflowId(run.workflowId())
        .setRunId(run.runId())
        .build();
  }
}
