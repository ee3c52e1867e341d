package io.junction.activities;

import static io.junction.activities.StepFailures.translated;

import io.junction.commit.Lake;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.ledger.Store;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Changes;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.History;
import io.junction.protocol.Admission;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.protocol.Verdict;
import io.junction.protocol.WriteRequest;
import io.junction.service.Engine;
import io.junction.service.gate.Admissions;
import io.junction.service.write.Execution;
import io.junction.service.write.Runs;
import io.junction.service.write.Verdicts;
import io.junction.workflows.write.WriteSteps;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** The steps of the write workflow. {@link WriteSteps} says what each does when it runs twice. */
public final class WriteActivities implements WriteSteps {
  private final Lake lake;
  private final Store store;
  private final Engine engine;
  private final Runs runs;
  private final StatusWaits statusWaits;
  private final Execution execution;

  public WriteActivities(Lake lake, Engine engine, Runs runs, Changes changes) {
    this.lake = lake;
    this.store = lake.store();
    this.engine = engine;
    this.runs = runs;
    this.statusWaits = new StatusWaits(store.history(), changes);
    this.execution = new Execution(lake, engine, runs);
  }

  @Override
  public Admission admit(WriteRequest request) {
    if (request.plan() != null) {
      // Opening finds an earlier entry or the key's holder, and each attempt asks the gate again.
      return new Admission.Admitted(request.plan());
    }
    return translated(
        () -> {
          Optional<Statement> own = store.history().findBrief(request.operationId());
          if (own.isPresent()) {
            return new Admission.Known(own.get());
          }
          Admissions.Result entrance =
              engine
                  .admissions()
                  .admit(
                      subject(request.actor()),
                      request.operationId(),
                      request.key(),
                      request.statement());
          if (entrance instanceof Admissions.Result.Known known) {
            return new Admission.Known(store.history().brief(known.operationId()));
          }
          if (entrance instanceof Admissions.Result.Write write) {
            return new Admission.Admitted(write.plan());
          }
          throw new JunctionException(
              ErrorCode.VERB_NOT_ALLOWED, "A query has no workflow. Send it to the HTTP API.");
        });
  }

  @Override
  public Statement open(WriteRequest request, Plan plan, Instant acceptedAt) {

    return translated(
        () ->
            store
                .history()
                .brief(
                    store
                        .openings()
                        .open(
                            subject(request.actor()),
                            request,
                            plan,
                            engine.queryEngine().name(),
                            acceptedAt)));
  }

  @Override
  public Claim claim(UUID operationId) {
    return translated(() -> store.attempts().claim(operationId));
  }

  @Override
  public EngineReport execute(Claim claim) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    return execution.run(claim, () -> context.heartbeat("Spark is running the statement"));
  }

  @Override
  public void cancel(UUID operationId) {
    translated(
        () -> {
          store.attempts().cancel(operationId);
          return operationId;
        });
  }

  @Override
  public Verdict confirm(Claim claim, EngineReport report) {
    return translated(
        () -> {
          int faults =
              report instanceof EngineReport.Interrupted ? noteInterruption(claim, report) : 0;
          Verdict verdict =
              lake.settlement()
                  .confirm(
                      claim.operationId(),
                      claim.attempt(),
                      op -> Verdicts.withoutLanding(op, claim.attempt(), report, faults));
          if (report instanceof EngineReport.Interrupted) {
            // The worker that ran the attempt may be gone, and Spark still at work.
            store
                .attempts()
                .sparkSession(claim.operationId(), claim.attempt())
                .ifPresent(engine.queryEngine()::stop);
          }
          return verdict;
        });
  }

  /** Returns how many attempts have ended in a fault, if this one did. */
  private int noteInterruption(Claim claim, EngineReport report) {
    // Spark reports the face's refusal of an overtaken attempt as a failure of the catalog.
    if (report.equals(Verdicts.overtaken())
        || store.ledger().get(claim.operationId()).overtaken()) {
      store.targetReads().reserve(claim.operationId());
      return 0;
    }
    return Verdicts.isFault(report) ? store.attempts().countFault(claim) : 0;
  }

  @Override
  public Statement close(UUID operationId, Verdict verdict) {
    return translated(
        () -> {
          lake.settlement().close(operationId, verdict);
          runs.passTurn(operationId);
          return store.history().brief(operationId);
        });
  }

  @Override
  public Statement compensate(UUID operationId) {
    return translated(
        () -> {
          lake.settlement().compensate(operationId);
          return store.history().brief(operationId);
        });
  }

  @Override
  public Statement status(Actor actor, UUID operationId, int waitSeconds) {
    return translated(
        () -> {
          Rights rights = store.grants().rightsOf(subject(actor));
          if (store.history().find(new Caller.Token(rights, null), operationId).isEmpty()) {
            throw History.notFound(operationId);
          }
          return statusWaits.answer(operationId, Duration.ofSeconds(waitSeconds));
        });
  }

  private Subject subject(Actor actor) {
    return new Subject(
        store.workspaces().named(actor.workspace()), Names.checkPrincipal(actor.principal()));
  }
}
