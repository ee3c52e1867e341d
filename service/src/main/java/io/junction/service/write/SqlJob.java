package io.junction.service.write;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Moments;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.engine.Upload;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.dataset.Lineage;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Transactions;
import io.junction.protocol.Action;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Plan;
import io.junction.service.Prefetch;
import io.junction.service.gate.Gate;
import io.junction.service.gate.TransactionGate;
import io.junction.sql.facts.SessionCommand;
import jakarta.inject.Inject;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a statement: in the worker if it can, or else on the engine, in a session and under a
 * credential of its own.
 */
final class SqlJob implements Job {
  private final Gate gate;
  private final QueryEngine engine;
  private final UpstreamGateway upstream;
  private final Prefetch prefetch;
  private final Attempts attempts;
  private final Lineage lineage;
  private final Auditor auditor;
  private final Moments moments;
  private final Transactions transactions;
  private final TransactionGate transactionGate;
  private final ScriptQueries queries;
  private final WorkerInserts inserts;

  @Inject
  SqlJob(
      Gate gate,
      QueryEngine engine,
      UpstreamGateway upstream,
      Prefetch prefetch,
      Attempts attempts,
      Lineage lineage,
      Auditor auditor,
      Moments moments,
      Transactions transactions,
      TransactionGate transactionGate,
      ScriptQueries queries,
      WorkerInserts inserts) {
    this.inserts = inserts;
    this.queries = queries;
    this.transactionGate = transactionGate;
    this.transactions = transactions;
    this.moments = moments;
    this.gate = gate;
    this.engine = engine;
    this.upstream = upstream;
    this.prefetch = prefetch;
    this.attempts = attempts;
    this.lineage = lineage;
    this.auditor = auditor;
  }

  @Override
  public Admissions.Result admit(Request request) {
    Scope scope = scope(request);
    Plan plan = scope.plan();
    if (plan == null) {
      return new Admissions.Result.Query(scope);
    } else if (scope.facts().inserts().isEmpty() || plan.transactionId() != null) {
      return new Admissions.Result.Write(plan);
    }
    // An INSERT into several tables makes a commit for each, so it runs as a script of one
    // statement.
    transactionGate.sizeOf(request.subject(), null, request.id()).add(plan);
    return new Admissions.Result.Write(Plan.ofTransaction(Statement.TRANSACTION, plan.targets()));
  }

  @Override
  public String engine(Plan plan) {
    return plan.inWorker() ? Statement.WORKER_ENGINE : engine.name();
  }

  @Override
  public EngineReport run(Run run) {
    if (run.op().action() == Action.READ) {
      Optional<SessionCommand> command = engine.sessionCommand(run.request().statement().sql());
      if (command.isPresent()) {
        return queries.run(run, command.get());
      }
    }
    if (WorkerWrites.loadsAhead(run)) {
      prefetch.forWorker(run.claim(), requireNonNull(run.op().datasetId()));
    }
    Scope scope = scope(run.request());
    if (scope.plan() == null) {
      return queries.run(run, scope);
    }
    return inserts
        .run(run, scope)
        .orElseGet(() -> run.local() ? new EngineReport.NeedsEngine() : run(run, scope, null));
  }

  /** A {@link JunctionException} from here means that the statement was not sent to the engine. */
  EngineReport run(Run run, Scope scope, @Nullable Upload upload) {
    Operation op = run.op();
    Plan plan = requireNonNull(scope.plan());
    boolean drop = op.action() == Action.DROP_TABLE || op.action() == Action.DROP_VIEW;
    if (scope.nothingToDrop()
        || (drop && scope.facts().conditional() && !SameTarget.holds(op, plan))) {
      return new EngineReport.Succeeded(0);
    }
    SameTarget.require(op, plan);
    if (run.claim().attempt() > 1) {
      // Wait for the catalog here, and not by failing one attempt after another.
      upstream.ping();
    }
    // Before anything is loaded for the attempt.
    Long moment =
        moments.of(scope.isolation(), op.workspaceId(), scope.readsSeveralTables()).moment();
    prefetch.forAttempt(run.claim(), scope);
    return engine.write(op.id(), scope, upload, session -> inSession(run, scope, moment, session));
  }

  private EngineReport inSession(
      Run run, Scope scope, @Nullable Long moment, QueryEngine.WriteSession session) {
    if (!attempts.bind(
        run.claim(), session.credential(), session.id(), scope.admitted(), moment, engine.name())) {
      return Verdicts.revoked();
    }
    lineage.record(run.claim(), scope.sources());
    if (run.op().inTransaction()) {
      transactions.recordNeeds(run.op().id(), scope.needs());
    }
    EngineReport report = session.run(run.wanted());
    auditor.conclude(run.op().id(), report instanceof EngineReport.Succeeded);
    return report;
  }

  private Scope scope(Request request) {
    return gate.admit(request.subject(), request.id(), request.statement());
  }
}
