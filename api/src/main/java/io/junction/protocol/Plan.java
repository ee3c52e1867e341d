package io.junction.protocol;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the gate admitted, as the ledger records it.
 *
 * @param target the full logical name of the table, view or schema that is changed
 * @param datasetId the target's dataset, if it exists
 * @param turn what the write queues on: the dataset, or the name when there is no dataset yet
 * @param sharesTurn whether it is a plain append, which may run beside other plain appends
 */
public record Plan(
    String verb,
    Action action,
    String target,
    @Nullable UUID datasetId,
    UUID turn,
    boolean sharesTurn,
    List<String> warnings) {}
