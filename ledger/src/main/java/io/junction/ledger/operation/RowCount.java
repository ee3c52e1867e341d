package io.junction.ledger.operation;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The rows that an attempt's statement will find in its target, counted just before it runs.
 *
 * @param rows null if they cannot be counted
 * @param snapshotId the target's head before the count; null if it had none
 * @param until when a count that depends on the date stops being true
 */
public record RowCount(@Nullable Long rows, @Nullable Long snapshotId, @Nullable Instant until) {}
