package io.junction.starter;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.protocol.WorkflowIds;
import io.junction.workflows.Failures;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowServiceException;
import io.temporal.client.WorkflowStub;
import io.temporal.client.WorkflowTargetOptions;
import io.temporal.failure.CanceledFailure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what became of one write: from its workflow first, and from the ledger when the
 * workflow leaves the question open. Threads may share it; at worst they repeat a poll.
 */
final class WriteTracker {
  /** A read runs a workflow. With less time, a caller who polls might never see one finish. */
  private static final Duration MIN_READ_TIMEOUT = Duration.ofSeconds(2);

  private final WorkflowClient client;
  private final StatusReader ledger;
  private final UUID id;

  private volatile WorkflowStub run;
  private volatile @Nullable WorkflowException lost;
  private volatile @Nullable Statement answer;

  WriteTracker(WorkflowClient client, StatusReader ledger, UUID id, WorkflowStub run) {
    this.client = client;
    this.ledger = ledger;
    this.id = id;
    this.run = run;
  }

  /** Waits for news, for at most about this long, and returns the latest statement if any. */
  Optional<Statement> poll(Duration limit) {
    Duration readLimit = Collections.max(List.of(limit, MIN_READ_TIMEOUT));
    Statement known = answer;
    if (known != null) {
      return known.ended() ? Optional.of(known) : follow(known, readLimit);
    }
    WorkflowException failure = lost;
    return failure == null ? watchWorkflow(limit) : readOwnEntry(failure, readLimit);
  }

  /** The operation that holds the key, if a short poll can tell. */
  Optional<Statement> keyHolder(Duration limit) {
    Optional<Statement> known = Optional.ofNullable(answer).or(() -> poll(Duration.ofMillis(100)));
    if (known.isPresent()) {
      return known;
    }
    try {
      return ledger.read(id, 0, limit);
    } catch (JunctionException e) {
      if (e.code() == ErrorCode.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private Optional<Statement> watchWorkflow(Duration limit) {
    WorkflowStub watched = run;
    try {
      return remember(watched.getResult(limit.toMillis(), TimeUnit.MILLISECONDS, Statement.class));
    } catch (TimeoutException e) {
      return Optional.empty();
    } catch (WorkflowServiceException e) {
      throw TemporalCalls.unavailable(e);
    } catch (WorkflowFailedException | WorkflowNotFoundException e) {
      Optional<Statement> carried = Failures.statement(e);
      if (carried.isPresent()) {
        return remember(carried.get());
      }
      Failures.throwIfRefusal(e);
      if (!moveToNewerRun(watched)) {
        lost = e;
      }
      return Optional.empty();
    }
  }

  /**
   * A reset, as at an upgrade, ends the run and starts another, which may not have opened the entry
   * yet.
   */
  private boolean moveToNewerRun(WorkflowStub watched) {
    String workflowId = WorkflowIds.of(id);
    String runId;
    try {
      runId =
          TemporalCalls.withDeadline(client.newUntypedWorkflowStub(workflowId)::describe)
              .getExecution()
              .getRunId();
    } catch (WorkflowNotFoundException e) {
      return false;
    }
    if (runId.equals(requireNonNull(watched.getExecution()).getRunId())) {
      return false;
    }
    run =
        client.newUntypedWorkflowStub(
            WorkflowTargetOptions.newBuilder().setWorkflowId(workflowId).setRunId(runId).build());
    return true;
  }

  private Optional<Statement> readOwnEntry(WorkflowException failure, Duration limit) {
    try {
      return ledger.read(id, 0, limit).flatMap(this::remember);
    } catch (JunctionException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      boolean cancelled = failure.getCause() instanceof CanceledFailure;
      throw new JunctionException(
          cancelled ? ErrorCode.CANCELLED : ErrorCode.NOT_FOUND,
          "The workflow of write "
              + id
              + (cancelled ? " was cancelled" : " ended")
              + " before it opened a ledger entry, so this request changed nothing."
              + " It is safe to send it again with the same key.",
          failure);
    }
  }

  private Optional<Statement> follow(Statement known, Duration limit) {
    // The status workflow gets less time than we have, so that its answer finds us still here.
    int waitSeconds = (int) Math.max(1, limit.toSeconds() - 5);
    return ledger
        .read(known.id(), waitSeconds, limit)
        .flatMap(now -> remember(known.replayed() ? now.asReplay() : now));
  }

  private synchronized Optional<Statement> remember(Statement statement) {
    if (answer == null || !answer.ended()) {
      answer = statement;
    }
    return Optional.of(answer);
  }
}
