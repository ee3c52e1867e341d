package io.junction.contract;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one task did to a table, or would do in a dry run.
 *
 * @param operationId the task's own ledger entry; null if it changed nothing
 */
public record MaintenanceReport(
    MaintenanceTask task,
    @Nullable UUID operationId,
    long filesRemoved,
    long filesAdded,
    long bytesRemoved,
    long snapshotsRemoved,
    String note) {}
