package io.junction.lab;

import io.junction.contract.Outcome;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A row of the ledger. */
public record Entry(
    UUID id,
    @Nullable UUID datasetId,
    String principal,
    @Nullable String key,
    String verb,
    Outcome outcome,
    @Nullable Long snapshotId,
    boolean attributable,
    @Nullable String workflowId,
    Instant createdAt,
    @Nullable Instant closedAt) {

  public static final List<String> UPKEEP_VERBS = List.of("COMPACT", "TRIM", "CLEAN");

  public boolean isUpkeep() {
    return UPKEEP_VERBS.contains(verb);
  }
}
