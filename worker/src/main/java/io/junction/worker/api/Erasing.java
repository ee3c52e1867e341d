package io.junction.worker.api;

import io.junction.contract.Parameters;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/tables/{name}/erase}. It takes a transaction only to refuse it. */
record Erasing(
    String where,
    @Nullable Parameters parameters,
    @Nullable Boolean apply,
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable Long maxAffectedRows,
    @Nullable String transaction) {
  boolean applied() {
    return Boolean.TRUE.equals(apply);
  }

  /** A preview is a dry run. */
  TaskOptions options() {
    return new TaskOptions(waitSeconds, timeoutSeconds, !applied(), maxAffectedRows, transaction);
  }
}
