package io.junction.simulation;

import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.Proof;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.OperationState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** An engine with no keys, which commits through the face under a token or a lease. */
final class OtherEngine {
  private static final Proof WRITER = new Proof(Proof.Kind.WRITER, "Its writer closed it.");

  private final World world;
  private final Nemesis nemesis;
  private final Write write;

  OtherEngine(World world, Write write) {
    this.world = world;
    this.nemesis = world.nemesis;
    this.write = write;
  }

  void run() {
    if (write.kind() == Write.Kind.APPEND
        && write.limit() == Write.Limit.NONE
        && nemesis.chance(0.3)) {
      boolean attributable = nemesis.chance(0.8);
      nemesis
          .onWorker(() -> openLease(attributable))
          .ifPresent(id -> runUnderLease(id, attributable));
    } else {
      commit(FaceCalls.withToken(world, write));
    }
  }

  /** After a 500 it looks at the table, and if its rows are not there, it writes them again. */
  private void commit(FaceCalls face) {
    for (int tries = 0; tries < 3; tries++) {
      IcebergClient client = new IcebergClient(world, face, write);
      FaceCalls.Answer answer = client.run(write.tables()).orElse(null);
      if (answer == null
          || !(answer.result() instanceof CommitResult.Unknown)
          // It has timed out. Nothing can tell it that a request is still on its way to the face.
          || !answer.alone()
          || write.tables().isEmpty()
          || nemesis.strikes(Fault.VANISHED_ENGINE)
          || face.load(write.tables().get(0)).isEmpty()
          || world.promises.hasLanded(write)) {
        return;
      }
      client.cleanUp();
    }
  }

  private UUID openLease(boolean attributable) {
    Dataset table = write.tables().get(0);
    Driver.Lease lease =
        new Driver.Lease(
            Duration.ofSeconds(nemesis.oneOf(List.of(1, 30))),
            world.upstream.load(table).lastSequenceNumber(),
            attributable,
            false);
    return world
        .operations
        .open(Opening.lease(new Caller.Token(write.rights(), null), table, lease))
        .id();
  }

  private void runUnderLease(UUID id, boolean attributable) {
    world.scheduler.spawn(
        nemesis.random.nextInt(2_000),
        () -> nemesis.onWorker(() -> world.ledger.apply(id, new Event.Renewed())));
    world.scheduler.sleep(nemesis.random.nextInt(1_200));
    if (nemesis.strikes(Fault.VANISHED_ENGINE)) {
      return;
    } else if (!attributable) {
      commitPastTheFace(id);
    } else if (nemesis.chance(0.5)) {
      commit(FaceCalls.withCredential(world, write, id, OperationState.Attempt.FIRST, null));
    } else {
      commit(FaceCalls.withToken(world, write));
    }
  }

  private void commitPastTheFace(UUID id) {
    Dataset table = write.tables().get(0);
    TableMetadata base = world.upstream.tables.get(table.upstreamName());
    if (base == null || !world.operations.entries.get(id).open()) {
      return;
    }
    Snapshot snapshot = world.files.write(base, world.files.newSnapshotId(), Map.of());
    Commit commit = Commit.to(base).addingToMain(base, snapshot);
    world.upstream.tryApply(List.of(new UpstreamCommits.Update(table, commit.request())));
    world.promises.afterLanding(write, id);
    nemesis.untilDone(
        () -> world.ledger.apply(id, new Event.CommittedElsewhere(snapshot.snapshotId(), WRITER)));
  }
}
