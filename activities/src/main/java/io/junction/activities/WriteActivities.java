package io.junction.activities;

import static io.junction.activities.StepFailures.translated;

import io.junction.commit.Settlement;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.protocol.Admission;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.NextStep;
import io.junction.protocol.Plan;
import io.junction.protocol.Verdict;
import io.junction.protocol.WorkflowIds;
import io.junction.protocol.WriteRequest;
import io.junction.service.load.AbandonedFiles;
import io.junction.service.write.Admissions;
import io.junction.service.write.Cancellations;
import io.junction.service.write.Confirmation;
import io.junction.service.write.Execution;
import io.junction.service.write.Jobs;
import io.junction.service.write.TransactionSteps;
import io.junction.service.write.Workflows;
import io.junction.workflows.write.WriteSteps;
import io.temporal.activity.Activity;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** The steps of the write workflow. {@link WriteSteps} says what each does when it runs twice. */
public final class WriteActivities implements WriteSteps {

  private final Admissions admissions;
  private final Openings openings;
  private final Ledger ledger;
  private final Execution execution;
  private final Confirmation confirmation;
  private final Settlement settlement;
  private final Attempts attempts;
  private final QueryEngine engine;
  private final History history;
  private final Workspaces workspaces;
  private final Grants grants;
  private final StatusWaits statusWaits;
  private final TransactionSteps transactions;
  private final Cancellations cancellations;
  private final Workflows workflows;
  private final AbandonedFiles loadFiles;
  private final Jobs jobs;

  @Inject
  WriteActivities(
      Admissions admissions,
      Openings openings,
      Ledger ledger,
      Execution execution,
      Confirmation confirmation,
      Settlement settlement,
      Attempts attempts,
      QueryEngine engine,
      History history,
      Workspaces workspaces,
      Grants grants,
      StatusWaits statusWaits,
      TransactionSteps transactions,
      Cancellations cancellations,
      Workflows workflows,
      AbandonedFiles loadFiles,
      Jobs jobs) {
    this.jobs = jobs;
    this.loadFiles = loadFiles;
    this.workflows = workflows;
    this.cancellations = cancellations;
    this.transactions = transactions;
    this.admissions = admissions;
    this.openings = openings;
    this.ledger = ledger;
    this.execution = execution;
    this.confirmation = confirmation;
    this.settlement = settlement;
    this.attempts = attempts;
    this.engine = engine;
    this.history = history;
    this.workspaces = workspaces;
    this.grants = grants;
    this.statusWaits = statusWaits;
  }

  @Override
  public Admission admit(WriteRequest request) {
    if (request.plan() != null) {
      // Opening finds an earlier entry or the key's holder, and each attempt asks the gate again.
      return new Admission.Admitted(request.plan());
    }
    return translated(() -> askGate(request));
  }

  private Admission askGate(WriteRequest request) {
    Optional<Statement> own = history.findBrief(request.operationId());
    if (own.isPresent()) {
      return new Admission.Known(own.get());
    }
    Subject subject = subject(request.actor());
    Admissions.Result result =
        admissions.admit(subject, request.operationId(), request.key(), request.statement());
    if (result instanceof Admissions.Result.Known known) {
      return new Admission.Known(history.brief(known.operationId()));
    } else if (result instanceof Admissions.Result.Write write) {
      return new Admission.Admitted(write.plan());
    }
    throw new JunctionException(
        ErrorCode.VERB_NOT_ALLOWED, "A query has no workflow. Send it to the HTTP API.");
  }

  @Override
  public Statement open(WriteRequest request, Plan plan, Instant acceptedAt) {

    return translated(
        () -> {
          String runsOn = jobs.engineOf(request.statement(), plan);
          return history.brief(
              openings.open(subject(request.actor()), request, plan, runsOn, acceptedAt));
        });
  }

  @Override
  public Claim claim(UUID operationId) {
    return translated(() -> ledger.claim(operationId));
  }

  @Override
  public EngineReport execute(Claim claim) {
    return translated(
        () ->
            Activity.getExecutionContext().getInfo().isLocal()
                ? execution.runLocally(claim)
                : execution.run(claim, Heartbeats.of("The statement is running")));
  }

  @Override
  public void cancel(UUID operationId) {
    translated(
        () -> {
          cancellations.record(operationId);
          return operationId;
        });
  }

  @Override
  public NextStep next(UUID transactionId) {
    return translated(() -> transactions.next(transactionId));
  }

  @Override
  public void commit(UUID transactionId) {
    translated(() -> ledger.apply(transactionId, new Event.CommitRequested()));
  }

  @Override
  public Verdict confirm(Claim claim, EngineReport report) {
    return translated(
        () -> {
          Verdict verdict = confirmation.confirm(claim, report);
          if (report instanceof EngineReport.Interrupted) {
            // The worker that ran the attempt may be gone, and Spark still at work.
            attempts.session(claim.operationId(), claim.attempt()).ifPresent(engine::stop);
          }
          return verdict;
        });
  }

  @Override
  public Statement close(UUID operationId, Verdict verdict) {
    return translated(
        () -> {
          settlement.close(operationId, verdict);
          // Whoever closed the entry may have stopped before it woke anyone.
          ledger.passTurns(operationId);
          if (!(verdict instanceof Verdict.Committed)) {
            loadFiles.ended(operationId);
          }
          Statement entry = history.brief(operationId);
          if (entry.transaction() != null
              && WorkflowIds.of(operationId).equals(entry.workflowId())) {
            // Its transaction's workflow lists it for operators, and may be waiting to commit.
            workflows.wake(WorkflowIds.of(entry.transaction()));
          }
          return entry;
        });
  }

  @Override
  public Statement compensate(UUID operationId) {
    return translated(
        () -> {
          settlement.compensate(operationId);
          return history.brief(operationId);
        });
  }

  @Override
  public Statement status(Actor actor, UUID operationId, int waitSeconds) {
    return translated(
        () -> {
          Rights rights = grants.rightsOf(subject(actor));
          if (history.find(new Caller.Token(rights, null), operationId).isEmpty()) {
            throw History.notFound(operationId);
          }
          return statusWaits.answer(operationId, Duration.ofSeconds(waitSeconds));
        });
  }

  private Subject subject(Actor actor) {
    return new Subject(
        workspaces.named(actor.workspace()), Names.checkPrincipal(actor.principal()));
  }
}
