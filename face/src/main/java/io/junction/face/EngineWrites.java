package io.junction.face;

import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.OvertakenAppends;
import io.junction.commit.SendAgain;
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

  /** A commit that was held is only judged. */
  CommitResult commit(Caller.Token engine, Dataset table, Commit commit, boolean held) {
    long start = System.nanoTime();
    ChangeSet given = ChangeSet.of(table, List.of(), commit);
    CommitResult result =
        held ? committer.judgeHeld(engine, given) : committer.commit(engine, given);
    for (int tries = 1; result instanceof CommitResult.Conflict; tries++) {
      Optional<Commit> onHead =
          appends.headFor(table, commit).flatMap(head -> appends.madeOn(head, table, commit));
      if (onHead.isEmpty()) {
        break;
      } else if (held
          || tries == MAX_TRIES
          || System.nanoTime() - start > SendAgain.MAX_WAIT.toNanos()) {
        // Its engine may have given up. A conflict would have it delete the files of a stalled
        // copy.
        throw new SendAgain("Upkeep has changed " + table.fullName() + " meanwhile.", null);
      }
      result = committer.commit(engine, ChangeSet.of(table, List.of(), onHead.get()));
    }
    if (result instanceof CommitResult.Landed && commit.movesMain()) {
      reads.committed(table, engine.subject().principal(), OvertakenAppends.isAppend(commit));
    }
    return result;
  }
}
