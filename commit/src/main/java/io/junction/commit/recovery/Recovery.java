package io.junction.commit.recovery;

import com.google.inject.ImplementedBy;
import io.junction.commit.SignedCommit;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Keeps Junction from acting on a ledger that is older than the lake. Whatever commits, gives up an
 * entry or deletes files catches up first, outside any database transaction. That takes one query,
 * except for the first time after PostgreSQL has started or was restored.
 */
@ImplementedBy(LakeRecovery.class)
public interface Recovery {
  /**
   * Enters the workspace's writes that the ledger lacks.
   *
   * @return whether the ledger may have changed
   * @throws io.junction.contract.JunctionException if the lake does not answer
   */
  boolean catchUp(UUID workspaceId);

  /** The same for the workspace of an operation. */
  void catchUpFor(UUID operationId);

  /** The same for every workspace. One that fails is logged, and catches up before it is used. */
  void catchUpAll();

  /** Catches up, and adds to each commit what it takes to enter its operation again. */
  List<SignedCommit> seal(Operation op, List<SignedCommit> tables);

  /**
   * When the table was last found ahead of the ledger. The records of snapshots that were trimmed
   * before then may be lost, so no file may be cleaned away until the retention has passed since.
   */
  Optional<Instant> heldSince(Dataset table);
}
