package io.junction.contract;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows to erase from a table.
 *
 * @param where a condition in SQL, as a DELETE takes it
 * @param apply false for a preview
 * @param maxAffectedRows null for the workspace's cap
 */
public record EraseRequest(
    String table,
    String where,
    Parameters parameters,
    boolean apply,
    int timeoutSeconds,
    @Nullable Long maxAffectedRows) {
  /** A preview. */
  public static EraseRequest of(String table, String where) {
    return new EraseRequest(
        table, where, Parameters.NONE, false, StatementRequest.DEFAULT_TIMEOUT_SECONDS, null);
  }

  public EraseRequest withParameters(Map<String, ?> named) {
    return new EraseRequest(
        table, where, Parameters.byName(named), apply, timeoutSeconds, maxAffectedRows);
  }

  /** The same for real. It cannot be undone. */
  public EraseRequest applied() {
    return new EraseRequest(table, where, parameters, true, timeoutSeconds, maxAffectedRows);
  }
}
