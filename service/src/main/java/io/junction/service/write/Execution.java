package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.service.Engine;
import io.junction.service.bridge.Sessions;
import io.junction.service.bridge.SparkFailures;
import io.junction.service.bridge.SparkSession;
import io.junction.service.crash.CrashGuard;
import io.junction.service.gate.Scope;
import io.junction.service.load.Loads;
import io.temporal.client.ActivityCompletionException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The execute step: one attempt, in a Spark session and under a credential of its own. */
public final class Execution {
  private static final Logger LOG = LoggerFactory.getLogger(Execution.class);

  private final Lake lake;
  private final Store store;
  private final Engine engine;
  private final Runs runs;

  public Execution(Lake lake, Engine engine, Runs runs) {
    this.lake = lake;
    this.store = lake.store();
    this.engine = engine;
    this.runs = runs;
  }

  public EngineReport run(Claim claim, Runnable heartbeat) {
    EngineReport report = withinCapacity(claim, heartbeat);
    if (report instanceof EngineReport.Succeeded) {
      try {
        closeIfLanded(store.ledger().get(claim.operationId()));
      } catch (JunctionException away) {
        LOG.debug("Operation {} is left for its workflow to close", claim.operationId(), away);
      }
    }
    return report;
  }

  private EngineReport withinCapacity(Claim claim, Runnable heartbeat) {
    try {
      Operation op = store.ledger().get(claim.operationId());
      Bulkhead bulkhead = engine.limits().writes(op.workspaceId());
      if (!bulkhead.tryAcquirePermission()) {
        return deferred(
            claim,
            Waiting.Reason.CAPACITY,
            "The workspace has "
                + bulkhead.getBulkheadConfig().getMaxConcurrentCalls()
                + " writes running on this worker.");
      }
      try {
        return attempt(op, claim, () -> stillWanted(claim, heartbeat));
      } finally {
        bulkhead.onComplete();
      }
    } catch (JunctionException e) {
      return switch (e.code()) {
        case ENGINE_UNAVAILABLE -> deferred(claim, Waiting.Reason.ENGINE, e.detail());
        case UNAVAILABLE -> deferred(claim, Waiting.Reason.CATALOG, e.detail());
        default -> new EngineReport.Rejected(StatementError.of(e.code(), e.detail()));
      };
    } catch (ActivityCompletionException stopped) {
      throw stopped;
    } catch (RuntimeException | StackOverflowError e) {
      LOG.error("Attempt {} of operation {} failed", claim.attempt(), claim.operationId(), e);
      return Verdicts.unexpected(claim, store.attempts().countUnexpected(claim));
    }
  }

  /** Grants, views and names may have changed while the write waited, so the gate decides again. */
  private EngineReport attempt(Operation op, Claim claim, BooleanSupplier goOn) {
    StatementRequest request = store.ledger().request(op.id());
    Subject subject = new Subject(store.workspaces().get(op.workspaceId()), op.principal());
    if (request.task() instanceof Task.Undo undo) {
      return new Undoing(lake, op, claim)
          .run(() -> engine.reversals().undo(subject, op.id(), undo), goOn);
    } else if (request.task() instanceof Task.Undrop undrop) {
      return new Undropping(store)
          .run(op, claim, engine.reversals().undrop(subject, op.id(), undrop));
    }
    return onSpark(op, claim, request, engine.gate().admit(subject, op.id(), request), goOn);
  }

  /** A {@link JunctionException} from here means that the statement was not sent to Spark. */
  private EngineReport onSpark(
      Operation op, Claim claim, StatementRequest request, Scope scope, BooleanSupplier goOn) {
    Plan plan = requireNonNull(scope.plan());
    boolean sameTarget =
        Objects.equals(plan.datasetId(), op.datasetId()) && Names.same(plan.target(), op.target());
    if (scope.moot()
        || (!sameTarget
            && scope.facts().conditional()
            && (op.action() == Action.DROP_TABLE || op.action() == Action.DROP_VIEW))) {
      return new EngineReport.Succeeded(0);
    } else if (!sameTarget) {
      throw new JunctionException(
          ErrorCode.UNRESOLVED_TABLE,
          op.target()
              + " is no longer what this write was accepted for: it was replaced, or the default schema changed. Send the statement again.");
    }
    if (claim.attempt() > 1) {
      // Wait for the catalog here, and not by failing one attempt after another.
      lake.upstream().ping();
    }
    Optional<CrashGuard.Pass> admitted = engine.crashes().admit(op.id(), scope.subject());
    if (admitted.isEmpty()) {
      return deferred(claim, Waiting.Reason.CAPACITY, CrashGuard.WAITING);
    }
    try (CrashGuard.Pass pass = admitted.get()) {
      return inSession(claim, request, scope, pass, goOn);
    }
  }

  private EngineReport inSession(
      Claim claim,
      StatementRequest request,
      Scope scope,
      CrashGuard.Pass pass,
      BooleanSupplier goOn) {
    engine.prefetch().forAttempt(claim, scope);
    boolean load = request.task() instanceof Task.Load;
    Map<String, String> settings = load ? Loads.SESSION_SETTINGS : Map.of();
    Secret credential = engine.sessions().credential(scope, Secret.Kind.ATTEMPT);
    try (Sessions.Lease lease = engine.sessions().open(scope, credential, settings)) {
      SparkSession session = lease.session();
      if (!store.attempts().bind(claim, credential, session.id(), scope.admitted())) {
        return Verdicts.revoked();
      }
      store.lineage().record(claim, scope.sources());
      Optional<EngineReport> unsent =
          load ? Loads.send(store.uploads(), claim.operationId(), session, goOn) : Optional.empty();
      EngineReport report =
          pass.run(
              session,
              () -> unsent.orElseGet(() -> session.write(scope.sql(), request.parameters(), goOn)));
      lake.auditor().conclude(claim.operationId(), report instanceof EngineReport.Succeeded);
      return report instanceof EngineReport.Rejected rejected
          ? new EngineReport.Rejected(
              SparkFailures.inUserTerms(rejected.error(), scope, credential))
          : report;
    }
  }

  /** A heartbeat throws if Temporal has given up on this activity, which ends the statement too. */
  private boolean stillWanted(Claim claim, Runnable heartbeat) {
    heartbeat.run();
    try {
      Operation op = store.ledger().get(claim.operationId());
      closeIfLanded(op);
      // After a landing or the face's refusal Spark is deleting what it does not need, and then
      // ends by itself.
      return op.live(claim.attempt())
          || (op.intent() == Operation.IntentState.LANDED && op.attempt() == claim.attempt())
          || ((op.refusal() != null || op.previewed()) && op.open() && !op.cancelRequested());
    } catch (JunctionException away) {
      return true;
    }
  }

  /**
   * Once a write has landed, the next in turn need not wait for Spark or Temporal, nor the caller
   * of a change to the index. Confirm and close still run, and find their work done.
   */
  private void closeIfLanded(Operation op) {
    if (op.intent() == Operation.IntentState.LANDED) {
      lake.settlement().closeLanded(op);
      runs.passTurn(op.id());
    }
  }

  private EngineReport deferred(Claim claim, Waiting.Reason reason, String why) {
    Waiting waiting = Waiting.of(reason, why);
    try {
      store.attempts().setWaiting(claim.operationId(), waiting);
    } catch (JunctionException away) {
      LOG.debug("Why operation {} waits was not recorded", claim.operationId(), away);
    }
    return new EngineReport.Deferred(waiting);
  }
}
