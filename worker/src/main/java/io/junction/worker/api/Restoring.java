package io.junction.worker.api;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /v1/tables/{name}/restore}. */
record Restoring(
    @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
    @Nullable String at,
    @Nullable Integer waitSeconds,
    @Nullable Integer timeoutSeconds,
    @Nullable Boolean dryRun,
    @Nullable Long maxAffectedRows,
    @Nullable String transaction) {

  StatementRequest request(String table) {
    if (snapshotId != null && at == null) {
      return StatementRequest.restore(table, snapshotId);
    } else if (snapshotId != null || at == null) {
      throw JunctionException.invalid("Give either \"snapshot_id\" or \"at\", and not both.");
    }
    try {
      return StatementRequest.restore(table, OffsetDateTime.parse(at).toInstant());
    } catch (DateTimeParseException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "\"at\" is a time with its offset, such as 2026-01-31T10:00:00Z.",
          e);
    }
  }

  TaskOptions options() {
    return new TaskOptions(waitSeconds, timeoutSeconds, dryRun, maxAffectedRows, transaction);
  }
}
