package io.junction.worker.api;

import io.junction.contract.StatementRequest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The optional body of {@code POST /v1/tables/{name}/undrop}. */
record Undropping(
    @Nullable UUID droppedBy,
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable Boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable String transaction) {

  StatementRequest request(String table) {
    return new TaskOptions(waitSeconds, timeoutSeconds, dryRun, maxAffectedRows, transaction)
        .applyTo(StatementRequest.undrop(table, droppedBy));
  }
}
