package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One table's part of a change set that is past the fence.
 *
 * @param snapshotId its last snapshot; null for a create without data, and for a change of metadata
 *     alone
 * @param earlierSnapshotIds those that it adds before its last
 * @param rows null where no exact number exists
 */
public record Intent(
    UUID datasetId,
    @Nullable Long snapshotId,
    List<Long> earlierSnapshotIds,
    @Nullable AffectedRows rows) {}
