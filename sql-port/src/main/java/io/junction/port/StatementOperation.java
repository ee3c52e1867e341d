package io.junction.port;

import com.google.common.util.concurrent.Uninterruptibles;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.port.result.Cursor;
import io.junction.port.result.ListedRows;
import io.junction.service.result.HeldPages;
import io.junction.service.result.Rows;
import io.junction.service.result.StoredRows;
import io.junction.sql.facts.Verb;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TOperationState;
import org.jspecify.annotations.Nullable;

/** One statement, as its client follows it. It keeps neither the SQL nor a stored page. */
final class StatementOperation implements PortOperation {
  /** Between two of these, the token is checked and a socket that is gone is noticed. */
  private static final Duration WAIT_STEP = Duration.ofSeconds(1);

  /** An outcome that cannot be read counts as running for this long. */
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(1);

  private static final Set<String> QUERIES =
      Set.of(
          Verb.SELECT.label(),
          Verb.SHOW.label(),
          Verb.SHOW_CATALOGS.label(),
          Verb.DESCRIBE.label(),
          "EXPLAIN");

  /**
   * The session's part in a statement.
   *
   * @param zone the connection's when the statement was sent
   * @param timed whether the client gave a timeout
   * @param delivered told when the client is given the statement's end
   */
  record Context(
      Client client, HeldPages pages, ZoneId zone, boolean timed, Consumer<UUID> delivered) {}

  private final Context context;
  private final boolean keyed;
  private final Log log = new Log();
  private Statement statement;
  private @Nullable Cursor cursor;
  private boolean told;
  private long seenAt;

  StatementOperation(Context context, Statement first, String sql) {
    this.context = context;
    this.keyed = first.key() != null && sql.contains(first.key());
    this.statement = first;
    update(first);
  }

  @Override
  public void await(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    boolean more = running();
    while (more) {
      long left = Math.max(0, end - System.nanoTime());
      refresh(Duration.ofNanos(Math.min(left, WAIT_STEP.toNanos())));
      more = running() && end - System.nanoTime() > 0 && !context.client().isGone();
    }
  }

  @Override
  public boolean running() {
    return !statement.ended();
  }

  @Override
  public boolean exhausted() {
    return told && (cursor == null || cursor.ended());
  }

  boolean hasResultSet() {
    return cursor != null || QUERIES.contains(statement.verb());
  }

  @Override
  public void report(TGetOperationStatusResp report) {
    report.setOperationStarted(statement.createdAt().toEpochMilli());
    // JDBC's executeAsync polls until this is set, and then asks for columns that are not known
    // yet.
    if (!running() || !hasResultSet()) {
      report.setHasResultSet(hasResultSet());
    }
    if (running()) {
      report.setOperationState(TOperationState.RUNNING_STATE);
      return;
    }
    deliver();
    if (statement.closedAt() != null) {
      report.setOperationCompleted(statement.closedAt().toEpochMilli());
    }
    if (statement.state() == State.SUCCEEDED) {
      report.setOperationState(TOperationState.FINISHED_STATE);
      report.setNumModifiedRows(modifiedRows());
    } else {
      Failure failure = Failure.of(statement);
      report.setOperationState(stateOf(failure));
      report.setSqlState(failure.sqlState());
      report.setErrorMessage(failure.text());
    }
  }

  /** Delivers its end, and fails unless that is a success. */
  void requireSuccess() {
    if (running()) {
      throw JunctionException.invalid(
          "Statement " + statement.id() + " is still running. Poll until it has ended.");
    }
    deliver();
    if (statement.state() != State.SUCCEEDED) {
      throw Failure.of(statement);
    }
  }

  @Override
  public Cursor cursor() {
    requireSuccess();
    if (cursor == null) {
      // A query's rows may be gone before they are first read, which must not look like no rows.
      throw hasResultSet()
          ? Client.rowsGone(statement.id())
          : JunctionException.invalid("Statement " + statement.id() + " has no rows to fetch.");
    }
    return cursor;
  }

  @Override
  public Log log() {
    return log;
  }

  @Override
  public UUID statementId() {
    return statement.id();
  }

  /** What becomes of a COMMIT under way is for the connection to decide. */
  @Override
  public boolean outlivesSocket() {
    return keyed || statement.verb().equals(Statement.TRANSACTION);
  }

  @Override
  public void close() {
    if (cursor != null) {
      cursor.close();
    }
  }

  /** JDBC's update count: -1 for a query, and for a write whose rows were not counted. */
  private long modifiedRows() {
    AffectedRows rows = statement.affectedRows();
    if (hasResultSet() || (rows == null && statement.snapshotId() != null)) {
      return -1;
    }
    return rows == null ? 0 : rows.total();
  }

  private void refresh(Duration wait) {
    long end = System.nanoTime() + wait.toNanos();
    try {
      update(context.client().get(statement.id(), wait));
    } catch (JunctionException e) {
      if (!e.code().retryable() || System.nanoTime() - seenAt > MAX_OUTAGE.toNanos()) {
        throw hasResultSet() ? e : Failure.unknownOutcome(statement.id(), e);
      }
    }
    if (running()) {
      // A wait ends early in an outage and on a worker that stops. JDBC would poll without a pause.
      Uninterruptibles.sleepUninterruptibly(end - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  private void update(Statement now) {
    QueryResult first = now.result();
    if (first != null) {
      // The answer of a SET is stored nowhere.
      Rows rows =
          QUERIES.contains(now.verb()) || now.verb().equals(Statement.TRANSACTION)
              ? new StoredRows(first, context.client().pagesOf(now.id()), context.pages())
              : new ListedRows(first.columns(), first.rows());
      cursor = new Cursor(rows, context.zone());
    }
    statement = now.withSql(null).withResult(null);
    seenAt = System.nanoTime();
    log.note(now);
  }

  private void deliver() {
    if (!told) {
      told = true;
      context.delivered().accept(statement.id());
    }
  }

  /** JDBC puts a message of its own in place of a timeout's, with the timeout that it gave. */
  private TOperationState stateOf(Failure failure) {
    if (failure.code() == ErrorCode.TIMEOUT && context.timed()) {
      return TOperationState.TIMEDOUT_STATE;
    }
    return statement.state() == State.CANCELLED
        ? TOperationState.CANCELED_STATE
        : TOperationState.ERROR_STATE;
  }
}
