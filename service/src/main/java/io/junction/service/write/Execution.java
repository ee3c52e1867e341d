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
import io.junction.engine.Scope;
import io.junction.engine.Upload;
import io.junction.ledger.Store;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Names;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.service.Engine;
import io.temporal.client.ActivityCompletionException;
import java.util.Objects;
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
    if (scope.nothingToDrop()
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
    engine.prefetch().forAttempt(claim, scope);
    Upload upload = request.task() instanceof Task.Load ? engine.loads().staged(op.id()) : null;
    EngineReport report =
        engine
            .queryEngine()
            .write(
                op.id(),
                scope,
                upload,
                session -> {
                  if (!store
                      .attempts()
                      .bind(claim, session.credential(), session.id(), scope.admitted())) {
                    return Verdicts.revoked();
                  }
                  store.lineage().record(claim, scope.sources());
                  EngineReport ended = session.run(goOn);
                  lake.auditor()
                      .conclude(claim.operationId(), ended instanceof EngineReport.Succeeded);
                  return ended;
                });
    return report instanceof EngineReport.Deferred waits
        ? deferred(claim, waits.waiting().reason(), waits.waiting().detail())
        : report;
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
