package io.junction.service.maintenance;

import io.junction.ledger.index.Dataset;
import java.util.function.BooleanSupplier;

/**
 * One run of a task on a table.
 *
 * @param principal who asked for it
 * @param onDemand false if the schedule started it
 * @param wanted the heartbeat, to be asked every few seconds on the calling thread; false stops the
 *     work
 */
public record TaskRun(
    Dataset table, String principal, boolean dryRun, boolean onDemand, BooleanSupplier wanted) {}
