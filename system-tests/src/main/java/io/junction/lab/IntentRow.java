package io.junction.lab;

import java.util.List;
import java.util.UUID;

/** The snapshots that a committed entry says it added to one table. */
record IntentRow(UUID operationId, UUID datasetId, List<Long> snapshotIds) {}
