package io.junction.service.maintenance;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a task did, or in a dry run would do.
 *
 * @param operationId its ledger entry, if it had work
 * @param nextDue when it has work again even if nobody writes; null for never
 */
public record TaskResult(
    @Nullable UUID operationId,
    long filesRemoved,
    long filesAdded,
    long bytesRemoved,
    long snapshotsRemoved,
    String note,
    @Nullable Instant nextDue) {
  public static TaskResult nothing(String note, @Nullable Instant nextDue) {
    return new TaskResult(null, 0, 0, 0, 0, note, nextDue);
  }
}
