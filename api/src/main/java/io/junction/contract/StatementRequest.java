package io.junction.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks to run. Two requests with one idempotency key must be equal.
 *
 * @param namespace {@code schema} or {@code catalog.schema}; null for the workspace's default
 * @param timeoutSeconds from acceptance until the statement is stopped
 * @param maxAffectedRows null for the workspace's cap
 * @param task null for SQL
 */
public record StatementRequest(
    String sql,
    Parameters parameters,
    @Nullable String namespace,
    int timeoutSeconds,
    boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable Task task) {
  public static final int DEFAULT_TIMEOUT_SECONDS = 3600;

  /** The most that SQL and parameters may take together, in bytes of UTF-8. */
  public static final int MAX_BYTES = 1 << 20;

  public static StatementRequest of(String sql) {
    return new StatementRequest(
        sql, Parameters.NONE, null, DEFAULT_TIMEOUT_SECONDS, false, null, null);
  }

  /** Reverses the rows that an earlier write changed. */
  public static StatementRequest undo(UUID statement) {
    return of("UNDO " + statement).withTask(new Task.Undo(statement));
  }

  /** Restores the table that was last dropped under this name. */
  public static StatementRequest undrop(String table) {
    return of("UNDROP TABLE " + table).withTask(new Task.Undrop(table));
  }

  public StatementRequest withSql(String text) {
    return new StatementRequest(
        text, parameters, namespace, timeoutSeconds, dryRun, maxAffectedRows, task);
  }

  public StatementRequest withParameters(Parameters values) {
    return new StatementRequest(
        sql, values, namespace, timeoutSeconds, dryRun, maxAffectedRows, task);
  }

  public StatementRequest withParameters(Map<String, ?> named) {
    return withParameters(Parameters.byName(named));
  }

  public StatementRequest withParameters(List<?> positional) {
    return withParameters(Parameters.byPosition(positional));
  }

  public StatementRequest inNamespace(@Nullable String name) {
    return new StatementRequest(
        sql, parameters, name, timeoutSeconds, dryRun, maxAffectedRows, task);
  }

  public StatementRequest withTimeout(Duration timeout) {
    int seconds = Math.toIntExact(timeout.toSeconds());
    return new StatementRequest(sql, parameters, namespace, seconds, dryRun, maxAffectedRows, task);
  }

  /** With true, the write counts its rows and lands nothing. */
  public StatementRequest withDryRun(boolean dry) {
    return new StatementRequest(
        sql, parameters, namespace, timeoutSeconds, dry, maxAffectedRows, task);
  }

  public StatementRequest withMaxAffectedRows(@Nullable Long cap) {
    return new StatementRequest(sql, parameters, namespace, timeoutSeconds, dryRun, cap, task);
  }

  public StatementRequest withTask(Task work) {
    return new StatementRequest(
        sql, parameters, namespace, timeoutSeconds, dryRun, maxAffectedRows, work);
  }

  /** Refuses a request that is over the size limit. */
  public void checkSize() {
    long bytes = sql.getBytes(UTF_8).length;
    for (Parameter parameter : parameters.values()) {
      bytes += parameter.type().length() + String.valueOf(parameter.value()).getBytes(UTF_8).length;
    }
    if (bytes > MAX_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The SQL and its parameters take "
              + bytes
              + " bytes, and the limit is 1 MiB. Split the statement.");
    }
  }
}
