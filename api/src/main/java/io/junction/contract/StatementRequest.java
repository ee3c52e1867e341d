package io.junction.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks to run. Two requests with one idempotency key must be equal.
 *
 * @param namespace {@code schema} or {@code catalog.schema}; null for the workspace's default
 * @param timeoutSeconds from acceptance until the statement is stopped
 * @param maxAffectedRows null for the workspace's cap
 * @param task null for one statement of SQL
 * @param transaction the id or name of the open transaction that it is to run in
 * @param context null for the default settings and no temporary views
 * @param maxRows where a query's result is cut; null for all of it
 */
public record StatementRequest(
    String sql,
    Parameters parameters,
    @Nullable String namespace,
    int timeoutSeconds,
    boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable Task task,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String transaction,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SqlContext context,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer maxRows) {
  public static final int DEFAULT_TIMEOUT_SECONDS = 3600;

  /** The most that SQL and parameters may take together, in bytes of UTF-8. */
  public static final int MAX_BYTES = 1 << 20;

  /** The same for an INSERT of rows that have only casts of literals, as a seed of dbt's. */
  public static final int MAX_SEED_BYTES = 4 << 20;

  private static final Pattern CAST_ROW = Pattern.compile("(?i)VALUES\\s*+\\(\\s*+CAST\\b");

  public StatementRequest {
    // Requests that mean the same must be equal.
    context = SqlContext.NONE.equals(context) ? null : context;
  }

  public static StatementRequest of(String sql) {
    return new StatementRequest(
        sql, Parameters.NONE, null, DEFAULT_TIMEOUT_SECONDS, false, null, null, null, null, null);
  }

  /** Any number of statements, separated by semicolons, that land all or not at all. */
  public static StatementRequest script(String sql) {
    return of(sql).withTask(new Task.Script());
  }

  /** Opens a transaction. It is rolled back at the request's timeout. */
  public static StatementRequest begin(@Nullable String name) {
    return of("BEGIN").withTask(new Task.Begin(name));
  }

  /** Reverses an earlier write, or a whole transaction. */
  public static StatementRequest undo(UUID statement) {
    return of("UNDO " + statement).withTask(new Task.Undo(statement));
  }

  /** Restores the table that was last dropped under this name. */
  public static StatementRequest undrop(String table) {
    return undrop(table, null);
  }

  /** Restores the table that this DROP TABLE dropped, or with null the last of the name. */
  public static StatementRequest undrop(String table, @Nullable UUID droppedBy) {
    return of("UNDROP TABLE " + table).withTask(new Task.Undrop(table, droppedBy));
  }

  /** Puts a table's rows back as they were in one of its snapshots. */
  public static StatementRequest restore(String table, long snapshotId) {
    return of("RESTORE TABLE " + table + " TO SNAPSHOT " + snapshotId)
        .withTask(new Task.Restore(table, snapshotId, null));
  }

  /** Puts a table's rows back as they were at a time. */
  public static StatementRequest restore(String table, Instant at) {
    return of("RESTORE TABLE " + table + " TO " + at).withTask(new Task.Restore(table, null, at));
  }

  /** Runs these tasks on a table now, in their usual order. With none, all of them. */
  public static StatementRequest maintain(String table, MaintenanceTask... tasks) {
    List<MaintenanceTask> ordered =
        tasks.length == 0 ? MaintenanceTask.all() : Stream.of(tasks).distinct().sorted().toList();
    return of("MAINTAIN TABLE " + table).withTask(new Task.Maintain(table, ordered));
  }

  public StatementRequest withSql(String text) {
    return new StatementRequest(
        text,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        context,
        maxRows);
  }

  public StatementRequest withParameters(Parameters values) {
    return new StatementRequest(
        sql,
        values,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        context,
        maxRows);
  }

  public StatementRequest withParameters(Map<String, ?> named) {
    return withParameters(Parameters.byName(named));
  }

  public StatementRequest withParameters(List<?> positional) {
    return withParameters(Parameters.byPosition(positional));
  }

  public StatementRequest inNamespace(@Nullable String name) {
    return new StatementRequest(
        sql,
        parameters,
        name,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        context,
        maxRows);
  }

  public StatementRequest withTimeout(Duration timeout) {
    int seconds = Math.toIntExact(timeout.toSeconds());
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        seconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        context,
        maxRows);
  }

  /** With true, the write counts its rows and lands nothing. */
  public StatementRequest withDryRun(boolean dry) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dry,
        maxAffectedRows,
        task,
        transaction,
        context,
        maxRows);
  }

  public StatementRequest withMaxAffectedRows(@Nullable Long cap) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        cap,
        task,
        transaction,
        context,
        maxRows);
  }

  /** Keeps a query's first rows. {@link QueryResult#truncated} says whether it has more. */
  public StatementRequest withMaxRows(@Nullable Integer rows) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        context,
        rows);
  }

  /** Whether its text is SQL of the caller's, and not the label of a task. */
  public boolean runsSql() {
    return task == null || task instanceof Task.Script;
  }

  public StatementRequest withTask(Task work) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        work,
        transaction,
        context,
        maxRows);
  }

  /** Takes the id or the name of an open transaction. */
  public StatementRequest inTransaction(@Nullable String idOrName) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        idOrName,
        context,
        maxRows);
  }

  public SqlContext contextOrNone() {
    return context == null ? SqlContext.NONE : context;
  }

  public StatementRequest withContext(SqlContext given) {
    return new StatementRequest(
        sql,
        parameters,
        namespace,
        timeoutSeconds,
        dryRun,
        maxAffectedRows,
        task,
        transaction,
        given,
        maxRows);
  }

  /** With the namespace and the context that an earlier statement of its script has left. */
  public StatementRequest after(StatementRequest earlier) {
    return inNamespace(earlier.namespace).withContext(earlier.contextOrNone());
  }

  /** The zone of times that are written without one, and of functions such as {@code hour}. */
  public StatementRequest inTimeZone(ZoneId zone) {
    return withContext(contextOrNone().with(SqlSetting.TIME_ZONE, zone.getId()));
  }

  /** Refuses a request that does not open a transaction. */
  public void checkBegin() {
    if (!(task instanceof Task.Begin)) {
      throw JunctionException.invalid("A transaction is opened with StatementRequest.begin.");
    }
  }

  /** Its size limit, as far as a glance at its text tells. The gate looks closer. */
  public int maxBytes() {
    return task == null && parameters.values().isEmpty() && CAST_ROW.matcher(sql).find()
        ? MAX_SEED_BYTES
        : MAX_BYTES;
  }

  /** Refuses a request that is over its size limit. */
  public void checkSize() {
    checkSize(maxBytes());
  }

  public void checkSize(int limit) {
    long bytes = sql.getBytes(UTF_8).length;
    bytes += contextOrNone().views().stream().mapToLong(TemporaryView::bytes).sum();
    bytes += parameters.values().stream().mapToLong(Parameter::bytes).sum();
    if (bytes > limit) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          (contextOrNone().views().isEmpty()
                  ? "The SQL and its parameters take "
                  : "The SQL, its parameters and its temporary views take ")
              + bytes
              + " bytes, and the limit is %s MiB. Split the statement.".formatted(limit >> 20));
    }
  }
}
