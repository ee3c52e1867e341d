package io.junction.service.write;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.junction.commit.Stager;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Openings;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OperationState;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.service.StepCancelled;
import io.junction.service.gate.Limits;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The execute step: one attempt of an operation's job. */
@Singleton
public final class Execution {
  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);

  /** Well under Temporal's 200 local activities at once, which every write's short steps need. */
  private static final int MAX_LOCAL = 64;

  private final Semaphore localSlots = new Semaphore(MAX_LOCAL);
  private final Ledger ledger;
  private final Openings openings;
  private final Workspaces workspaces;
  private final Limits limits;
  private final Jobs jobs;
  private final Stager stager;

  @Inject
  Execution(
      Ledger ledger,
      Openings openings,
      Workspaces workspaces,
      Limits limits,
      Jobs jobs,
      Stager stager) {

    this.stager = stager;
    this.ledger = ledger;
    this.openings = openings;
    this.workspaces = workspaces;
    this.limits = limits;
    this.jobs = jobs;
  }

  /** A heartbeat that throws {@link StepCancelled} ends the attempt. */
  public EngineReport run(Claim claim, Runnable heartbeat) {
    return report(claim, () -> inWorkspaceSlot(claim, heartbeat));
  }

  /**
   * Runs an attempt inside its workflow's task. Beyond some at once it is left to {@link #run},
   * where each workspace has its own share.
   */
  public EngineReport runLocally(Claim claim) {
    if (!localSlots.tryAcquire()) {
      return new EngineReport.NeedsEngine();
    }
    try {
      return report(claim, () -> runJob(claim, ledger.get(claim.operationId()), () -> {}, true));
    } finally {
      localSlots.release();
    }
  }

  private EngineReport report(Claim claim, Supplier<EngineReport> attempt) {
    EngineReport report = orFailure(claim, attempt);
    if (report instanceof EngineReport.Deferred deferred) {
      try {
        ledger.apply(claim.operationId(), new Event.Delayed(deferred.waiting()));
      } catch (JunctionException unavailable) {
        LOG.debug("Why operation {} waits was not recorded", claim.operationId(), unavailable);
      }
    }
    return report;
  }

  private EngineReport inWorkspaceSlot(Claim claim, Runnable heartbeat) {
    Operation op = ledger.get(claim.operationId());
    Bulkhead slots = limits.writes(op.workspaceId());
    if (!slots.tryAcquirePermission()) {
      return deferred(
          Waiting.Reason.CAPACITY,
          "The workspace has "
              + slots.getBulkheadConfig().getMaxConcurrentCalls()
              + " writes running on this worker.");
    }
    try {
      return runJob(claim, op, heartbeat, false);
    } finally {
      slots.onComplete();
    }
  }

  private EngineReport runJob(Claim claim, Operation op, Runnable heartbeat, boolean local) {
    Subject subject = new Subject(workspaces.get(op.workspaceId()), op.principal());
    // Its transaction's name may have passed to another since.
    StatementRequest statement =
        openings.request(op.id()).inTransaction(Objects.toString(op.transactionId(), null));
    Job.Run run =
        new Job.Run(
            new Job.Request(op.id(), subject, statement),
            op,
            claim,
            () -> stillWanted(claim, heartbeat),
            local);
    EngineReport report = jobs.of(op, statement).run(run);
    return op.inTransaction() && report instanceof EngineReport.Succeeded
        ? stage(op, claim, report)
        : report;
  }

  private EngineReport orFailure(Claim claim, Supplier<EngineReport> attempt) {
    try {
      return attempt.get();
    } catch (JunctionException e) {
      return switch (e.code()) {
        case ENGINE_UNAVAILABLE -> deferred(Waiting.Reason.ENGINE, e.detail());
        case UNAVAILABLE -> deferred(Waiting.Reason.CATALOG, e.detail());
        default -> new EngineReport.Rejected(StatementError.of(e));
      };
    } catch (StepCancelled cancelled) {
      throw cancelled;
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("Attempt {} of operation {} failed", claim.attempt(), claim.operationId(), e);
      return Verdicts.unexpected(claim, ledger.countUnexpected(claim));
    }
  }

  private EngineReport stage(Operation op, Claim claim, EngineReport succeeded) {
    return switch (stager.finish(op, claim.attempt())) {
      case DONE -> succeeded;
      case REVOKED -> Verdicts.revoked();
      case TRANSACTION_ENDED ->
          new EngineReport.Rejected(
              StatementError.of(
                  ErrorCode.CONFLICT, "Its transaction ended before it did, and nothing landed."));
    };
  }

  private boolean stillWanted(Claim claim, Runnable heartbeat) {
    heartbeat.run();
    try {
      Operation op = ledger.get(claim.operationId());
      OperationState.Attempt attempt = op.state().attempt();
      // After a landing or the face's refusal the engine is deleting what it does not need, and
      // then ends by itself.
      boolean stopped = attempt.refusal() != null || attempt.previewed();
      return op.live(claim.attempt())
          || (op.committed() && op.attempt() == claim.attempt())
          || (stopped && op.open() && !op.state().cancelRequested());
    } catch (JunctionException unavailable) {
      return true;
    }
  }

  private static EngineReport deferred(Waiting.Reason reason, String why) {
    return new EngineReport.Deferred(Waiting.of(reason, why));
  }
}
