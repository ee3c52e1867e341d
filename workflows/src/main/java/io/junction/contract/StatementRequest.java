package io.junction.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a caller asks to run. Two requests with one idempotency key must be equal.
 *
 * @param namespace {@code schema} or {@code catalog.schema}; null for the workspace's default
 * @param timeoutSeconds from acceptance until the statement is stopped
 */
public record StatementRequest(
    String sql,
    Parameters parameters,
    @Nullable String namespace,
    int timeoutSeconds,
    boolean dryRun,
    @Nullable Long maxAffectedRows) {
  public static final int DEFAULT_TIMEOUT_SECONDS = 3600;

  /** The most that SQL and parameters may take together, in bytes of UTF-8. */
  public static final int LARGEST_BYTES = 1 << 20;

  public static StatementRequest of(String sql) {
    return new StatementRequest(sql, Parameters.NONE, null, DEFAULT_TIMEOUT_SECONDS, false, null);
  }

  public StatementRequest withSql(String text) {
    return new StatementRequest(
        text, parameters, namespace, timeoutSeconds, dryRun, maxAffectedRows);
  }

  public StatementRequest withParameters(Parameters values) {
    return new StatementRequest(sql, values, namespace, timeoutSeconds, dryRun, maxAffectedRows);
  }

  public StatementRequest withParameters(Map<String, ?> named) {
    return withParameters(Parameters.byName(named));
  }

  public StatementRequest withParameters(List<?> positional) {
    return withParameters(Parameters.byPosition(positional));
  }

  public StatementRequest inNamespace(@Nullable String name) {
    return new StatementRequest(sql, parameters, name, timeoutSeconds, dryRun, maxAffectedRows);
  }

  public StatementRequest withTimeout(Duration timeout) {
    return new StatementRequest(
        sql, parameters, namespace, Math.toIntExact(timeout.toSeconds()), dryRun, maxAffectedRows);
  }

  /** Refuses a request that is over the size limit. */
  public void checkSize() {
    long bytes = sql.getBytes(UTF_8).length;
    for (Parameter parameter : parameters.values()) {
      bytes += parameter.type().length() + String.valueOf(parameter.value()).getBytes(UTF_8).length;
    }
    if (bytes > LARGEST_BYTES) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The SQL and its parameters take "
              + bytes
              + " bytes, and the limit is 1 MiB. Split the statement.");
    }
  }
}
