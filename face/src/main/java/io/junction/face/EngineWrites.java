package io.junction.face;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.OvertakenAppends;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.EngineReads;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Keeps upkeep from failing another engine's write, which takes no turn. */
final class EngineWrites {
  private static final int MAX_TRIES = 4;

  private final Lookups lookups;
  private final EngineReads reads;
  private final OvertakenAppends appends;
  private final Committer committer;

  @Inject
  EngineWrites(Lookups lookups, EngineReads reads, OvertakenAppends appends, Committer committer) {
    this.lookups = lookups;
    this.reads = reads;
    this.appends = appends;
    this.committer = committer;
  }

  /** Called before the table is loaded, since the load may begin a write. */
  void beforeLoad(Caller.Token engine, Lookups.Address at) {
    lookups
        .any(engine, at)
        .filter(table -> !table.isView() && engine.rights().has(Privilege.TABLE_WRITE_DATA, table))
        .ifPresent(table -> reads.loaded(table, engine.subject().principal()));
  }

  CommitResult commit(Caller.Token engine, Dataset table, Commit commit) {
    CommitResult result = committer.commit(engine, ChangeSet.of(table, List.of(), commit));
    for (int tries = 1; result instanceof CommitResult.Conflict; tries++) {
      Optional<Commit> onHead = appends.onHead(table, commit);
      if (onHead.isEmpty()) {
        break;
      } else if (tries == MAX_TRIES) {
        // After a conflict the engine deletes its files, and a stalled copy could still land.
        return new CommitResult.Unknown("Upkeep keeps changing the table.");
      }
      result = committer.commit(engine, ChangeSet.of(table, List.of(), onHead.get()));
    }
    if (result instanceof CommitResult.Landed && commit.movesMain()) {
      reads.committed(table, engine.subject().principal(), OvertakenAppends.isAppend(commit));
    }
    return result;
  }
}
