package io.junction.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.StatementRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The optional body of an undo. It takes a transaction only to refuse it clearly. */
record TaskOptions(
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable Boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable String transaction) {

  StatementRequest applyTo(StatementRequest request) {
    int seconds = requireNonNullElse(timeoutSeconds, StatementRequest.DEFAULT_TIMEOUT_SECONDS);
    return request
        .withTimeout(Duration.ofSeconds(seconds))
        .withDryRun(Boolean.TRUE.equals(dryRun))
        .withMaxAffectedRows(maxAffectedRows)
        .inTransaction(transaction);
  }
}
