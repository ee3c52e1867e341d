package io.junction.ledger.operation;

import com.google.inject.ImplementedBy;
import io.junction.ledger.index.Dataset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Whose turn it is on a table, and what an attempt has read of it. An operation has the turn when
 * no older one that conflicts with it is open. Plain appends do not conflict with each other.
 */
@ImplementedBy(PostgresTurns.class)
public interface Turns {
  /** The oldest entry that this one has to wait for, on any of its targets. */
  Optional<UUID> blockerOf(UUID operationId);

  /** The workflows that were queued behind this closed entry and have the turn now. */
  List<String> freedBy(UUID closedId);

  /**
   * Whether a write that was overtaken is running again. Other engines then leave main alone, or
   * one that commits steadily would overtake every attempt.
   */
  boolean reserved(Dataset table);

  /** Called before the attempt is shown this head of main. */
  void recordRead(UUID operationId, int attempt, Dataset table, long head);

  /** The heads of main that an attempt was shown, each once. */
  List<Long> headsRead(UUID operationId, int attempt, Dataset table);
}
