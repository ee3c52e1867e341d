package io.junction.service.read;

import io.junction.commit.Moments;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Secret;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.query.Queries;
import io.junction.protocol.EngineReport;
import io.junction.service.Prefetch;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of every query on the engine, wherever its rows go. */
final class QueryRuns {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRuns.class);

  private final QueryEngine engine;
  private final Queries queries;
  private final Prefetch prefetch;
  private final Auditor auditor;
  private final Moments moments;

  @Inject
  QueryRuns(
      QueryEngine engine, Queries queries, Prefetch prefetch, Auditor auditor, Moments moments) {
    this.engine = engine;
    this.queries = queries;
    this.prefetch = prefetch;
    this.auditor = auditor;
    this.moments = moments;
  }

  /** Records the query as running, and returns its credential. */
  Secret open(UUID id, Scope scope, StatementRequest request) {
    Secret credential = engine.queryCredential(scope);
    Isolation view =
        moments.of(scope.isolation(), scope.subject().workspace().id(), scope.readsSeveralTables());
    String verb = Reads.verbOf(scope);
    queries.start(id, scope.subject(), verb, request.sql(), credential, scope.admitted(), view);
    prefetch.forQuery(id, scope);
    return credential;
  }

  /** Makes the call to the engine, and keeps the query alive meanwhile. Returns its error. */
  Optional<StatementError> run(
      UUID id,
      StatementRequest request,
      BooleanSupplier stillWanted,
      Function<BooleanSupplier, EngineReport> call) {
    long deadline = System.nanoTime() + Duration.ofSeconds(request.timeoutSeconds()).toNanos();
    BooleanSupplier inTime = () -> deadline - System.nanoTime() > 0;
    EngineReport report;
    try {
      report =
          call.apply(
              () -> inTime.getAsBoolean() && stillWanted.getAsBoolean() && queries.heartbeat(id));
    } catch (JunctionException e) {
      return Optional.of(StatementError.of(e.code(), e.detail()));
    }
    if (!(report instanceof EngineReport.Deferred)) {
      auditor.conclude(id, report instanceof EngineReport.Succeeded);
    }
    return report instanceof EngineReport.Interrupted && !inTime.getAsBoolean()
        ? Optional.of(StatementError.of(ErrorCode.TIMEOUT, "The query reached its timeout."))
        : errorOf(report);
  }

  static Optional<StatementError> errorOf(EngineReport report) {
    if (report instanceof EngineReport.Succeeded) {
      return Optional.empty();
    } else if (report instanceof EngineReport.Rejected rejected) {
      return Optional.of(rejected.error());
    }
    String why =
        report instanceof EngineReport.Deferred deferred
            ? deferred.waiting().detail()
            : ((EngineReport.Interrupted) report).waiting().detail();
    return Optional.of(StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, why));
  }

  /** Records the end of a query whose rows are not stored, and throws if it failed. */
  void end(UUID id, Optional<StatementError> error) {
    if (error.isPresent()) {
      record(id, () -> queries.stop(id, error.get()));
      throw unreadable(error.get());
    }
    record(id, () -> queries.succeedWithoutRows(id));
  }

  static JunctionException unreadable(StatementError failure) {
    boolean passing = failure.code().retryable() || failure.code() == ErrorCode.CANCELLED;
    ErrorCode lasting = failure.code() == ErrorCode.TOO_LARGE ? failure.code() : ErrorCode.INTERNAL;
    return new JunctionException(
        passing ? ErrorCode.UNAVAILABLE : lasting,
        "The rows could not be read. " + failure.message());
  }

  static void record(UUID id, Runnable end) {
    try {
      end.run();
    } catch (RuntimeException e) {
      LOG.warn("The end of query {} was not recorded; it will be seen as lost", id, e);
    }
  }
}
