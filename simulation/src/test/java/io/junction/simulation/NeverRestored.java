package io.junction.simulation;

import io.junction.commit.SignedCommit;
import io.junction.commit.recovery.Recovery;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The simulation's ledger never goes back in time, so it needs no seals. */
final class NeverRestored implements Recovery {
  @Override
  public boolean catchUp(UUID workspaceId) {
    return false;
  }

  @Override
  public void catchUpFor(UUID operationId) {}

  @Override
  public void catchUpAll() {}

  @Override
  public List<SignedCommit> seal(Operation op, List<SignedCommit> tables) {
    return tables;
  }

  @Override
  public Optional<Instant> heldSince(Dataset table) {
    return Optional.empty();
  }
}
