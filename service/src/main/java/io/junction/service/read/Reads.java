package io.junction.service.read;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.junction.commit.Moments;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.audit.Auditor;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.query.Queries;
import io.junction.protocol.EngineReport;
import io.junction.service.Prefetch;
import io.junction.service.StepCancelled;
import io.junction.service.gate.Limits;
import io.junction.sql.facts.Verb;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs queries under a read-only credential, without a workflow or a ledger entry. */
@Singleton
public final class Reads {
  private static final Logger LOG = LoggerFactory.getLogger(Reads.class);

  /** The largest result. A larger one fails its query; it is never cut short. */
  public record ResultLimit(int rows, long bytes) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final QueryEngine engine;
  private final Queries queries;
  private final Limits limits;
  private final Prefetch prefetch;
  private final Auditor auditor;
  private final Grants grants;
  private final Schemas schemas;
  private final ResultLimit limit;
  private final Moments moments;

  @Inject
  public Reads(
      QueryEngine engine,
      Queries queries,
      Limits limits,
      Prefetch prefetch,
      Auditor auditor,
      Grants grants,
      Schemas schemas,
      ResultLimit limit,
      Moments moments) {
    this.moments = moments;
    this.engine = engine;
    this.queries = queries;
    this.limits = limits;
    this.prefetch = prefetch;
    this.auditor = auditor;
    this.grants = grants;
    this.schemas = schemas;
    this.limit = limit;
  }

  /** Starts an admitted query. Its state and pages appear under this id. */
  public void start(UUID id, Scope scope, StatementRequest request) {
    Bulkhead bulkhead = takeSlot(scope.subject());
    try {
      Secret credential = open(id, scope, request);
      threads.execute(
          () -> {
            Runnable end;
            try {
              end = spool(id, scope, request, credential, () -> true);
            } finally {
              // Before the end is visible, so that the caller's next query finds the slot free.
              bulkhead.onComplete();
            }
            record(id, end);
          });
    } catch (RuntimeException e) {
      bulkhead.onComplete();
      throw e;
    }
  }

  /** Runs a script's query on this thread, which has a slot for writes. Returns its error. */
  public Optional<StatementError> runNow(
      UUID id, Scope scope, StatementRequest request, BooleanSupplier wanted) {
    spool(id, scope, request, open(id, scope, request), wanted).run();
    return queries.find(id).map(Queries.Query::error);
  }

  public static String verbOf(Scope scope) {
    return scope.facts().explain() ? "EXPLAIN" : scope.facts().verb().label();
  }

  /** Holds one of the workspace's query slots until the work, which gets threads, is done. */
  public <T> CompletableFuture<T> withSlot(
      Subject subject, Function<Executor, CompletableFuture<T>> work) {
    Bulkhead bulkhead = takeSlot(subject);
    return CompletableFuture.completedFuture(threads)
        .thenCompose(work)
        .whenComplete((value, failure) -> bulkhead.onComplete());
  }

  public int maxRows() {
    return limit.rows();
  }

  /** Runs an admitted query, {@link #withSlot}, whose rows go to the sink and are not stored. */
  public void readInto(UUID id, Scope scope, StatementRequest request, int maxRows, RowSink sink) {
    Optional<StatementError> error =
        run(id, scope, request, open(id, scope, request), maxRows, sink, () -> true);
    if (error.isPresent()) {
      StatementError failure = error.get();
      record(id, () -> queries.stop(id, failure));
      throw new JunctionException(
          failure.code().retryable() ? ErrorCode.UNAVAILABLE : ErrorCode.INTERNAL,
          "The rows could not be read. " + failure.message());
    }
    record(id, new Spool(queries, id, limit)::finish);
  }

  /** Lets running queries finish. Those that do not will be seen to have lost their worker. */
  public void drain(Duration timeout) throws InterruptedException {
    threads.shutdown();
    if (!threads.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
      threads.shutdownNow();
    }
  }

  private Bulkhead takeSlot(Subject subject) {
    Bulkhead bulkhead = limits.queries(subject.workspace().id());
    if (!bulkhead.tryAcquirePermission()) {
      throw Limits.busy(
          "has " + bulkhead.getBulkheadConfig().getMaxConcurrentCalls() + " queries running");
    }
    return bulkhead;
  }

  /** Records the query as running, and returns its credential. */
  private Secret open(UUID id, Scope scope, StatementRequest request) {
    Secret credential = engine.queryCredential(scope);
    Isolation view =
        moments.of(scope.isolation(), scope.subject().workspace().id(), scope.readsSeveralTables());
    queries.start(
        id, scope.subject(), verbOf(scope), request.sql(), credential, scope.admitted(), view);
    return credential;
  }

  /** Stores the query's pages, and returns what records its end. */
  private Runnable spool(
      UUID id, Scope scope, StatementRequest request, Secret credential, BooleanSupplier wanted) {
    Spool spool = new Spool(queries, id, limit);
    try {
      return run(id, scope, request, credential, limit.rows() + 1, spool, wanted)
          .<Runnable>map(error -> () -> queries.stop(id, error))
          .orElse(spool::finish);
    } catch (StepCancelled cancelled) {
      throw cancelled;
    } catch (RuntimeException e) {
      LOG.error("Query {} failed", id, e);
      String message = "Junction failed. Report statement id " + id + " to an operator.";
      return () -> queries.stop(id, StatementError.of(ErrorCode.INTERNAL, message));
    }
  }

  private Optional<StatementError> run(
      UUID id,
      Scope scope,
      StatementRequest request,
      Secret credential,
      int maxRows,
      RowSink sink,
      BooleanSupplier stillWanted) {
    long deadline = System.nanoTime() + Duration.ofSeconds(request.timeoutSeconds()).toNanos();
    BooleanSupplier inTime = () -> deadline - System.nanoTime() > 0;
    EngineReport report;
    try {
      if (scope.facts().verb() == Verb.SHOW_CATALOGS && !scope.facts().explain()) {
        listCatalogs(scope.subject(), sink);
        return Optional.empty();
      }
      prefetch.forQuery(id, scope);
      BooleanSupplier wanted =
          () -> inTime.getAsBoolean() && stillWanted.getAsBoolean() && queries.heartbeat(id);
      report = engine.query(scope, credential, maxRows, sink, wanted);
    } catch (JunctionException e) {
      return Optional.of(StatementError.of(e.code(), e.detail()));
    }
    if (report instanceof EngineReport.Deferred deferred) {
      return Optional.of(
          StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, deferred.waiting().detail()));
    }
    auditor.conclude(id, report instanceof EngineReport.Succeeded);
    if (report instanceof EngineReport.Interrupted interrupted) {
      return Optional.of(
          inTime.getAsBoolean()
              ? StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, interrupted.waiting().detail())
              : StatementError.of(ErrorCode.TIMEOUT, "The query reached its timeout."));
    }
    return report instanceof EngineReport.Rejected rejected
        ? Optional.of(rejected.error())
        : Optional.empty();
  }

  /** The engine knows only the catalogs that a statement names, so the index answers. */
  private void listCatalogs(Subject subject, RowSink sink) {
    sink.columns(List.of(new QueryResult.Column("catalog", "STRING")));
    schemas.catalogs(subject.workspace().id()).stream()
        .filter(grants.rightsOf(subject)::sees)
        .forEach(catalog -> sink.row(Json.mapper().createArrayNode().add(catalog.name())));
  }

  private static void record(UUID id, Runnable end) {
    try {
      end.run();
    } catch (RuntimeException e) {
      LOG.warn("The end of query {} was not recorded; it will be seen as lost", id, e);
    }
  }
}
