package io.junction.worker.api;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.Parameters;
import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/statements}. */
record Submission(
    String sql,
    @Nullable Parameters parameters,
    @Nullable String namespace,
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable Boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable Boolean script,
    @Nullable String transaction,
    @Nullable String timeZone,
    @Nullable Integer maxRows) {
  StatementRequest request() {
    return new StatementRequest(
        sql,
        requireNonNullElse(parameters, Parameters.NONE),
        namespace,
        requireNonNullElse(timeoutSeconds, StatementRequest.DEFAULT_TIMEOUT_SECONDS),
        Boolean.TRUE.equals(dryRun),
        maxAffectedRows,
        Boolean.TRUE.equals(script) ? new Task.Script() : null,
        transaction,
        timeZone == null ? null : SqlContext.NONE.with(SqlSetting.TIME_ZONE, timeZone),
        maxRows);
  }
}
