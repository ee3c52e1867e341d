package io.junction.service.read;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.engine.RowCursor;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.query.Queries;
import io.junction.protocol.EngineReport;
import io.junction.service.StepCancelled;
import io.junction.service.gate.Limits;
import io.junction.service.gate.ShownTables;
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
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs queries under a read-only credential, without a workflow or a ledger entry. */
@Singleton
public final class Reads {
  private static final Logger LOG = LoggerFactory.getLogger(Reads.class);
  private static final StatementError CALLER_LEFT =
      StatementError.of(ErrorCode.CANCELLED, "The caller has left.");

  /** The caller of a query that takes longer watches PostgreSQL, where a cancel shows too. */
  private static final Duration QUICK = Duration.ofMillis(500);

  /** The largest result. A larger one fails its query: only a request's max_rows cuts one. */
  public record ResultLimit(int rows, long bytes) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final QueryEngine engine;
  private final Queries queries;
  private final QueryRuns runs;
  private final Limits limits;
  private final Grants grants;
  private final Schemas schemas;
  private final ShownTables shownTables;
  private final ResultLimit limit;

  @Inject
  Reads(
      QueryEngine engine,
      Queries queries,
      QueryRuns runs,
      Limits limits,
      Grants grants,
      Schemas schemas,
      ShownTables shownTables,
      ResultLimit limit) {
    this.engine = engine;
    this.queries = queries;
    this.runs = runs;
    this.limits = limits;
    this.grants = grants;
    this.schemas = schemas;
    this.shownTables = shownTables;
    this.limit = limit;
  }

  /**
   * Starts an admitted query. Its state and pages appear under this id.
   *
   * @return the answer of a query that is quick and small, once that is stored. It completes empty
   *     for any other, and within the wait
   */
  public CompletableFuture<Optional<Statement>> start(
      UUID id, Scope scope, StatementRequest request, Duration wait) {
    Bulkhead bulkhead = takeSlot(scope.subject());
    try {
      Secret credential = runs.open(id, scope, request);
      Spool spool = new Spool(queries, id, limit, new Spool.Cut(request.maxRows(), false));
      Supplier<Optional<Statement>> query =
          () -> {
            Runnable end;
            try {
              end = fill(spool, id, scope, request, credential, () -> true);
            } finally {
              // Before the end is visible, so that the caller's next query finds the slot free.
              bulkhead.onComplete();
            }
            QueryRuns.record(id, end);
            return spool.answer();
          };
      long nanos = Math.min(wait.toNanos(), QUICK.toNanos());
      // A copy, since a task whose future is complete never starts.
      return CompletableFuture.supplyAsync(query, threads)
          .copy()
          .completeOnTimeout(Optional.empty(), nanos, TimeUnit.NANOSECONDS);
    } catch (RuntimeException e) {
      bulkhead.onComplete();
      throw e;
    }
  }

  /**
   * Runs a script's query on this thread, which has a slot for writes. Returns its error.
   *
   * @param readsAll whether the rows that {@code max_rows} cuts off are computed all the same
   */
  public Optional<StatementError> runNow(
      UUID id, Scope scope, StatementRequest request, boolean readsAll, BooleanSupplier wanted) {
    Secret credential = runs.open(id, scope, request);
    Spool spool = new Spool(queries, id, limit, new Spool.Cut(request.maxRows(), readsAll));
    fill(spool, id, scope, request, credential, wanted).run();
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

  /** Runs an admitted query, {@link #withSlot}, whose rows go to the sink and are not stored. */
  public void readInto(UUID id, Scope scope, StatementRequest request, int maxRows, RowSink sink) {
    Secret credential = runs.open(id, scope, request);
    runs.end(
        id,
        runs.run(
            id,
            request,
            () -> true,
            wanted -> engine.query(scope, credential, maxRows, sink, wanted)));
  }

  /**
   * The same for a result of any size, which is read afterwards. See {@link QueryEngine#cursor}.
   */
  public StreamedQuery stream(
      UUID id,
      Scope scope,
      StatementRequest request,
      int skipped,
      long maxRows,
      BooleanSupplier callerWaits) {
    RowCursor cursor = engine.cursor(scope, runs.open(id, scope, request), skipped, maxRows);
    try {
      Optional<StatementError> error = runs.run(id, request, callerWaits, cursor::open);
      runs.end(id, error.map(own -> callerWaits.getAsBoolean() ? own : CALLER_LEFT));
      return new StreamedQuery(cursor, callerWaits);
    } catch (RuntimeException e) {
      cursor.close();
      throw e;
    }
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

  /** Stores the query's pages, and returns what records its end. */
  private Runnable fill(
      Spool spool,
      UUID id,
      Scope scope,
      StatementRequest request,
      Secret credential,
      BooleanSupplier stillWanted) {
    try {
      if (scope.facts().verb() == Verb.SHOW_CATALOGS && !scope.facts().explain()) {
        listCatalogs(scope.subject(), spool);
        return spool::finish;
      } else if (shownTables.answer(scope, spool)) {
        return spool::finish;
      }
      // Some rows of a SHOW or a DESCRIBE are dropped on the way, and the last would be missed.
      int rows = scope.facts().verb() == Verb.SELECT ? spool.rowsToRead() : limit.rows() + 1;
      Function<BooleanSupplier, EngineReport> query =
          wanted -> engine.query(scope, credential, rows, spool, wanted);
      return runs.run(id, request, stillWanted, query)
          .<Runnable>map(error -> () -> queries.stop(id, error))
          .orElse(spool::finish);
    } catch (JunctionException e) {
      return () -> queries.stop(id, StatementError.of(e.code(), e.detail()));
    } catch (StepCancelled cancelled) {
      throw cancelled;
    } catch (RuntimeException e) {
      LOG.error("Query {} failed", id, e);
      String message = "Junction failed. Report statement id " + id + " to an operator.";
      return () -> queries.stop(id, StatementError.of(ErrorCode.INTERNAL, message));
    }
  }

  /** The engine knows only the catalogs that a statement names, so the index answers. */
  private void listCatalogs(Subject subject, RowSink sink) {
    sink.columns(List.of(new QueryResult.Column("catalog", "STRING")));
    schemas.catalogs(subject.workspace().id()).stream()
        .filter(grants.rightsOf(subject)::sees)
        .forEach(catalog -> sink.row(Json.mapper().createArrayNode().add(catalog.name())));
  }
}
