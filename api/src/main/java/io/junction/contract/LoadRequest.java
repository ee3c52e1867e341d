package io.junction.contract;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to load a file into a table.
 *
 * @param key the columns that an upsert matches rows by; empty for the table's own key
 * @param transaction the id or name of the open transaction that it is to run in
 */
public record LoadRequest(
    String table,
    LoadMode mode,
    List<String> key,
    FileOptions file,
    Origin origin,
    int timeoutSeconds,
    boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable String transaction) {

  public LoadRequest(
      String table,
      LoadMode mode,
      List<String> key,
      FileOptions file,
      Origin origin,
      int timeoutSeconds,
      boolean dryRun,
      @Nullable Long maxAffectedRows) {
    this(table, mode, key, file, origin, timeoutSeconds, dryRun, maxAffectedRows, null);
  }

  public static LoadRequest of(String table, LoadMode mode, String... key) {
    int timeout = StatementRequest.DEFAULT_TIMEOUT_SECONDS;
    return new LoadRequest(
        table, mode, List.of(key), FileOptions.NONE, Origin.NONE, timeout, false, null);
  }

  public LoadRequest withFile(FileOptions options) {
    return new LoadRequest(
        table, mode, key, options, origin, timeoutSeconds, dryRun, maxAffectedRows, transaction);
  }

  public LoadRequest withOrigin(Origin ids) {
    return new LoadRequest(
        table, mode, key, file, ids, timeoutSeconds, dryRun, maxAffectedRows, transaction);
  }

  public LoadRequest withTimeout(Duration timeout) {
    int seconds = Math.toIntExact(timeout.toSeconds());
    return new LoadRequest(
        table, mode, key, file, origin, seconds, dryRun, maxAffectedRows, transaction);
  }

  public LoadRequest asDryRun() {
    return new LoadRequest(
        table, mode, key, file, origin, timeoutSeconds, true, maxAffectedRows, transaction);
  }

  public LoadRequest withMaxAffectedRows(long max) {
    return new LoadRequest(
        table, mode, key, file, origin, timeoutSeconds, dryRun, max, transaction);
  }

  public LoadRequest inTransaction(@Nullable String idOrName) {
    return new LoadRequest(
        table, mode, key, file, origin, timeoutSeconds, dryRun, maxAffectedRows, idOrName);
  }
}
