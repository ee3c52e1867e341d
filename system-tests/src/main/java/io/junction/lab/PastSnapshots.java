package io.junction.lab;

import java.util.Collection;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;

/**
 * A dataset's snapshots that its metadata may no longer have.
 *
 * @param trimmed those that the ledger keeps within reach, whose files must be there
 * @param seen those that the table is known to have held, whose files may be gone
 */
record PastSnapshots(
    Function<UUID, Collection<Snapshot>> trimmed, Function<UUID, Collection<Snapshot>> seen) {}
