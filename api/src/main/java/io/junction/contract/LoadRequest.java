package io.junction.contract;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to load a file into a table.
 *
 * @param key the columns that an upsert matches rows by; empty for the table's own key
 */
public record LoadRequest(
    String table,
    LoadMode mode,
    List<String> key,
    FileOptions file,
    Origin origin,
    int timeoutSeconds,
    boolean dryRun,
    @Nullable Long maxAffectedRows) {

  public static LoadRequest of(String table, LoadMode mode, String... key) {
    int timeout = StatementRequest.DEFAULT_TIMEOUT_SECONDS;
    return new LoadRequest(
        table, mode, List.of(key), FileOptions.NONE, Origin.NONE, timeout, false, null);
  }

  public LoadRequest withFile(FileOptions options) {
    return new LoadRequest(
        table, mode, key, options, origin, timeoutSeconds, dryRun, maxAffectedRows);
  }

  public LoadRequest withOrigin(Origin ids) {
    return new LoadRequest(table, mode, key, file, ids, timeoutSeconds, dryRun, maxAffectedRows);
  }

  public LoadRequest asDryRun() {
    return new LoadRequest(table, mode, key, file, origin, timeoutSeconds, true, maxAffectedRows);
  }

  public LoadRequest withMaxAffectedRows(long max) {
    return new LoadRequest(table, mode, key, file, origin, timeoutSeconds, dryRun, max);
  }
}
