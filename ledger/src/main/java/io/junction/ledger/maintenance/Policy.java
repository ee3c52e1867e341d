package io.junction.ledger.maintenance;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What an owner has decided about a table's upkeep.
 *
 * @param retention how long its past is kept; null keeps everything
 * @param maintenance whether the schedule compacts it
 */
public record Policy(@Nullable Duration retention, boolean maintenance) {}
