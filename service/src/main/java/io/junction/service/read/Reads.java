package io.junction.service.read;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.query.Queries;
import io.junction.protocol.EngineReport;
import io.junction.service.Engine;
import io.junction.service.bridge.RowSink;
import io.junction.service.bridge.Sessions;
import io.junction.service.bridge.SparkFailures;
import io.junction.service.bridge.SparkSession;
import io.junction.service.crash.CrashGuard;
import io.junction.service.gate.Limits;
import io.junction.service.gate.Scope;
import io.junction.sql.facts.Verb;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs queries under a read-only credential, without a workflow or a ledger entry. */
public final class Reads {
  private static final Logger LOG = LoggerFactory.getLogger(Reads.class);

  /** The largest result. A larger one fails its query; it is never cut short. */
  public record ResultLimit(int rows, long bytes) {}

  private final Lake lake;
  private final Queries queries;
  private final Engine engine;
  private final ResultLimit limit;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public Reads(Lake lake, Engine engine, ResultLimit limit) {
    this.lake = lake;
    this.queries = lake.store().queries();
    this.engine = engine;
    this.limit = limit;
  }

  /** Starts an admitted query. Its state and pages appear under this id. */
  public void start(UUID id, Subject subject, Scope scope, StatementRequest request) {
    Bulkhead bulkhead = takePlace(subject);
    try {
      Secret credential = open(id, subject, scope, request);
      threads.execute(
          () -> {
            Runnable end;
            try {
              end = run(id, subject, scope, request, credential);
            } finally {
              // Before the end is visible, so that the caller's next query finds the place free.
              bulkhead.onComplete();
            }
            record(id, end);
          });
    } catch (RuntimeException e) {
      bulkhead.onComplete();
      throw e;
    }
  }

  /**
   * Keeps one of the workspace's places for queries until the work, which gets threads, is done.
   */
  public <T> CompletableFuture<T> inOnePlace(
      Subject subject, Function<Executor, CompletableFuture<T>> work) {
    Bulkhead bulkhead = takePlace(subject);
    return CompletableFuture.completedFuture(threads)
        .thenCompose(work)
        .whenComplete((value, failure) -> bulkhead.onComplete());
  }

  public int mostRows() {
    return limit.rows();
  }

  /**
   * Runs an admitted query, {@link #inOnePlace}, whose rows go to the caller and are not stored.
   */
  public void readInto(
      UUID id,
      Subject subject,
      Scope scope,
      StatementRequest request,
      int mostRows,
      Consumer<ArrayNode> rows) {
    Secret credential = open(id, subject, scope, request);
    RowSink sink =
        new RowSink() {
          @Override
          public void columns(List<QueryResult.Column> columns) {}

          @Override
          public void row(ArrayNode values) {
            rows.accept(values);
          }
        };
    Optional<StatementError> error;
    try {
      error = onSpark(id, scope, request, credential, mostRows, sink);
    } catch (JunctionException e) {
      error = Optional.of(StatementError.of(e.code(), e.detail()));
    }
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
  public void drain(Duration patience) throws InterruptedException {
    threads.shutdown();
    if (!threads.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      threads.shutdownNow();
    }
  }

  private Bulkhead takePlace(Subject subject) {
    Bulkhead bulkhead = engine.limits().queries(subject.workspace().id());
    if (!bulkhead.tryAcquirePermission()) {
      throw Limits.busy(
          "has " + bulkhead.getBulkheadConfig().getMaxConcurrentCalls() + " queries running");
    }
    return bulkhead;
  }

  /** Records the query as running, and returns its credential. */
  private Secret open(UUID id, Subject subject, Scope scope, StatementRequest request) {
    Secret credential = engine.sessions().credential(scope, Secret.Kind.QUERY);
    queries.start(
        id,
        subject,
        scope.facts().explain() ? "EXPLAIN" : scope.facts().verb().label(),
        request.sql(),
        credential,
        scope.admitted());
    return credential;
  }

  /** Runs the query, and returns what records its end. */
  private Runnable run(
      UUID id, Subject subject, Scope scope, StatementRequest request, Secret credential) {
    Spool spool = new Spool(queries, id, limit);
    try {
      Optional<StatementError> error =
          scope.facts().verb() == Verb.SHOW_CATALOGS && !scope.facts().explain()
              ? listCatalogs(subject, spool)
              : onSpark(id, scope, request, credential, limit.rows() + 1, spool);
      return error.<Runnable>map(e -> () -> queries.stop(id, e)).orElse(spool::finish);
    } catch (JunctionException e) {
      return () -> queries.stop(id, StatementError.of(e.code(), e.detail()));
    } catch (RuntimeException e) {
      LOG.error("Query {} failed", id, e);
      return () ->
          queries.stop(
              id,
              StatementError.of(
                  ErrorCode.INTERNAL,
                  "Junction failed. Report statement id " + id + " to an operator."));
    }
  }

  private Optional<StatementError> onSpark(
      UUID id,
      Scope scope,
      StatementRequest request,
      Secret credential,
      int mostRows,
      RowSink sink) {
    long deadline = System.nanoTime() + Duration.ofSeconds(request.timeoutSeconds()).toNanos();
    BooleanSupplier inTime = () -> deadline - System.nanoTime() > 0;
    BooleanSupplier goOn = () -> inTime.getAsBoolean() && queries.heartbeat(id);
    Optional<CrashGuard.Pass> admitted =
        engine.crashes().admitQuery(scope.subject(), request, goOn);
    if (admitted.isEmpty()) {
      return Optional.of(StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, CrashGuard.WAITING));
    }
    engine.prefetch().forQuery(id, scope);
    EngineReport report;
    try (CrashGuard.Pass pass = admitted.get();
        Sessions.Lease lease = engine.sessions().open(scope, credential, Map.of())) {
      RowSink shown = AllowedFunctions.before(LogicalNames.before(sink, scope), scope);
      SparkSession session = lease.session();
      report =
          pass.run(
              session,
              () -> session.query(scope.sql(), request.parameters(), mostRows, shown, goOn));
    }
    lake.auditor().conclude(id, report instanceof EngineReport.Succeeded);
    if (report instanceof EngineReport.Rejected rejected) {
      return Optional.of(SparkFailures.inUserTerms(rejected.error(), scope, credential));
    } else if (report instanceof EngineReport.Interrupted interrupted) {
      return Optional.of(
          inTime.getAsBoolean()
              ? StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, interrupted.waiting().detail())
              : StatementError.of(ErrorCode.TIMEOUT, "The query reached its timeout."));
    }
    return Optional.empty();
  }

  /** Spark knows only the catalogs that a statement names, so the index answers. */
  private Optional<StatementError> listCatalogs(Subject subject, Spool spool) {
    Rights rights = lake.store().grants().rightsOf(subject);
    spool.columns(List.of(new QueryResult.Column("catalog", "STRING")));
    lake.store().schemas().catalogs(subject.workspace().id()).stream()
        .filter(rights::sees)
        .forEach(catalog -> spool.row(Json.mapper().createArrayNode().add(catalog.name())));
    return Optional.empty();
  }

  private static void record(UUID id, Runnable end) {
    try {
      end.run();
    } catch (RuntimeException e) {
      LOG.warn("The end of query {} was not recorded; it will be seen as lost", id, e);
    }
  }
}
