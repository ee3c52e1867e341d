package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.JunctionClient;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Statement;
import io.junction.contract.Waiting;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.lab.Violation;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A worker dies, stalls or drains in the middle of writes, and another finishes them. */
@SystemTest(workers = 2, restUpstream = true)
@Alone
@Order(1) // It mostly waits, so an @OwnStack class runs beside it.
class WorkerFaultsIT {
  Lake lake;

  @Test
  void aKilledWorkerLeavesEachWriteOnce() {
    List<String> tables = List.of("unsent", "forwarded", "landed", "expired");
    tables.forEach(table -> lake.ok("CREATE TABLE " + table + " AS SELECT 0 AS v"));
    List<Fault> beforeFence =
        tables.stream()
            .map(table -> lake.faceFaults().once(Match.commit(table), FaultAction.holdRequest()))
            .toList();
    List<Fault> pastFence =
        List.of(
            upstream("forwarded", FaultAction.holdRequest()),
            upstream("landed", FaultAction.holdReply()),
            upstream("expired", FaultAction.holdReply()));
    List<Statement> writes =
        tables.stream().map(table -> lake.start("UPDATE " + table + " SET v = v + 1")).toList();
    beforeFence.forEach(Fault::awaitFired);
    beforeFence.subList(1, 4).forEach(Fault::release);
    pastFence.forEach(Fault::awaitFired);

    lake.worker().process().kill();
    Table expired = lake.inspector().table("expired");
    long landedSnapshot = expired.currentSnapshot().snapshotId();
    expired.newAppend().commit();
    expired
        .expireSnapshots()
        .expireSnapshotId(landedSnapshot)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    lake.worker().process().launch();

    JunctionClient other = lake.client(lake.lab().workers().get(1));
    assertThat(writes.subList(0, 3))
        .extracting(write -> other.await(write.id()).attempts())
        .containsExactly(2, 1, 1);
    lake.worker().process().start();
    beforeFence.get(0).releaseAndAwait();
    pastFence.get(0).releaseAndAwait();
    assertUnverifiableUntilAnAdminClosesIt(writes.get(3));
    assertThat(tables).allSatisfy(table -> assertThat(lake.rows(table)).containsExactly("1"));
    assertThat(writes)
        .extracting(write -> lake.await(write).outcome())
        .containsOnly(Outcome.COMMITTED);
    assertThat(lake.inspector().violations())
        .extracting(Violation::kind)
        .containsOnly(Violation.Kind.UNSIGNED_SNAPSHOT);
  }

  @Test
  void aWorkerThatResumesAfterAnotherFinishedChangesNothing() {
    lake.ok("CREATE TABLE t AS SELECT 0 AS v");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement update = lake.start("UPDATE t SET v = v + 1");
    held.awaitFired();

    lake.worker().process().pause();
    held.release();
    Statement finished = lake.client(lake.lab().workers().get(1)).await(update.id());
    lake.worker().process().resume();
    held.releaseAndAwait();

    assertThat(finished.attempts()).isEqualTo(2);
    assertThat(lake.await(update)).isEqualTo(finished);
    assertThat(lake.rows("t")).containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void sigtermLetsARunningWriteFinishAndRefusesNewOnes() {
    lake.writeOnSpark();
    lake.ok("CREATE TABLE t (id INT)");
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement insert = lake.start("INSERT INTO t VALUES (1)");
    held.awaitFired();

    lake.worker().process().askToStop();
    WorkflowRuns.until(() -> assertThat(lake.outside().get("/ready").body()).contains("draining"));
    assertThat(
            lake.outside()
                .post("/v1/statements", "{\"sql\": \"INSERT INTO t VALUES (2)\"}")
                .status())
        .isEqualTo(503);
    held.release();

    assertThat(lake.client(lake.lab().workers().get(1)).await(insert.id()).attempts()).isEqualTo(1);
    assertThat(lake.worker().process().awaitExit(Duration.ofSeconds(60))).isTrue();
    assertThat(lake.rows("t")).containsExactly("1");
  }

  private void assertUnverifiableUntilAnAdminClosesIt(Statement write) {
    new WorkflowRuns(lake).awaitWaiting(write, Waiting.Reason.UNVERIFIABLE);
    assertThat(lake.admin().upkeep().reconcile(write.id(), true).applied()).isFalse();

    Statement closed =
        lake.admin()
            .operations()
            .close(
                write.id(),
                new OperationRequests.Close(Outcome.COMMITTED, null, "the row holds 1"));

    assertThat(closed.attempts()).isEqualTo(1);
    assertThat(closed.proof())
        .isEqualTo(new Proof(Proof.Kind.OPERATOR, "An admin closed it: the row holds 1"));
  }

  private Fault upstream(String table, FaultAction action) {
    return lake.upstreamFaults().once(Match.commit(lake.upstreamName(table)), action);
  }
}
