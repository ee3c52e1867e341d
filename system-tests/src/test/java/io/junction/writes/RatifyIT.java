package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.UpkeepApi;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.Upkeep;
import io.junction.contract.Waiting;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.junction.temporal.Schedules;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleActionStartWorkflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Ratify, its breaker, and forensic reconciliation. */
@SystemTest(workers = 2, restUpstream = true)
@Alone
@Order(2) // It mostly waits, so an @OwnStack class runs beside it.
class RatifyIT {
  Lake lake;
  WorkflowRuns runs;
  UpkeepApi upkeep;

  @BeforeEach
  void pauseTheSchedule() {
    runs = new WorkflowRuns(lake);
    upkeep = lake.admin().upkeep();
    runs.schedule(Schedules.RATIFY).pause();
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");
  }

  @AfterEach
  void resumeTheSchedule() {
    runs.schedule(Schedules.RATIFY).unpause();
  }

  @Test
  void theSchedulesExistWithTheirIntervalsAndATimeout() {
    Schedule ratify = runs.schedule(Schedules.RATIFY).describe().getSchedule();
    Schedule census = runs.schedule(Schedules.CENSUS).describe().getSchedule();

    assertThat(ratify.getSpec().getIntervals().get(0).getEvery()).hasSeconds(30);
    assertThat(census.getSpec().getIntervals().get(0).getEvery()).hasDays(1);
    assertThat(
            ((ScheduleActionStartWorkflow) ratify.getAction())
                .getOptions()
                .getWorkflowExecutionTimeout())
        .hasMinutes(2);
  }

  @Test
  void aPreviewChangesNothingAndARunningWorkflowIsLeftAlone() {
    lake.writeOnSpark();
    Fault held = lake.faceFaults().times(2, Match.commit(), FaultAction.holdRequest());
    Statement running = lake.start("INSERT INTO t VALUES (2)");
    Statement terminated = lake.start("CREATE TABLE u AS SELECT 1 AS id");
    held.awaitFired(2);
    runs.workflow(terminated).terminate("test");

    assertThat(ours(upkeep.ratify(false)))
        .singleElement()
        .satisfies(
            ruling -> {
              assertThat(ruling.id()).isEqualTo(terminated.id());
              assertThat(ruling.verdict()).isEqualTo(Upkeep.Finding.ABORTED);
              assertThat(ruling.applied()).isFalse();
            });
    assertThat(runs.now(terminated).outcome()).isEqualTo(Outcome.OPEN);
    assertThat(ours(upkeep.ratify(true))).extracting(Upkeep.Ruling::applied).containsExactly(true);
    held.releaseAndAwait();

    assertThat(runs.now(terminated).state()).isEqualTo(State.FAILED);
    assertThat(lake.await(running).attempts()).isEqualTo(1);
    lake.assertInvariants();
  }

  @Test
  void ratifySweepsAgainWhatAnInterruptedTaskWroteLate() throws IOException {
    Fault held = lake.faceFaults().once(Match.commit("u"), FaultAction.holdRequest());
    Statement create = lake.start("CREATE TABLE u AS SELECT 1 AS id");
    held.awaitFired();
    Path staged =
        lake.inspector().directory().resolve(lake.inspector().datasets().get(1).upstream().name());
    lake.client().cancel(create.id());
    lake.await(create);
    Files.writeString(
        Files.createDirectories(staged.resolve("data")).resolve("late.parquet"), "late");

    upkeep.ratify(true);

    assertThat(staged).doesNotExist();
  }

  @Test
  void threeAbortsOnAbsenceTripTheBreakerUntilAnOperatorApplies() {
    List<Statement> claims = List.of(claim(true), claim(true), claim(true));
    Statement fenced = claim(true);
    new Outside(lake.worker().face(), fenced.credential()).get("/v1/config");
    awaitExpiry(4);

    runs.ratifyUntil(() -> assertThat(runs.now(fenced).outcome()).isEqualTo(Outcome.ABORTED));

    assertThat(runs.now(fenced).proof().kind()).isEqualTo(Proof.Kind.FENCE);
    assertThat(claims).extracting(claim -> runs.now(claim).outcome()).containsOnly(Outcome.OPEN);
    assertThat(lake.outside().get("/metrics").body()).contains("junction_ratify_breaker_tripped 1");
    // It stays tripped when the count falls below its limit.
    lake.client()
        .operations()
        .close(claims.get(0).id(), new OperationRequests.Close(Outcome.NO_OP, null, null));
    Statement witness = claim(true);
    new Outside(lake.worker().face(), witness.credential()).get("/v1/config");
    runs.ratifyUntil(() -> assertThat(runs.now(witness).outcome()).isEqualTo(Outcome.ABORTED));
    assertThat(runs.now(claims.get(1)).outcome()).isEqualTo(Outcome.OPEN);

    upkeep.ratify(true);

    assertThat(runs.now(claims.get(1)).proof().kind()).isEqualTo(Proof.Kind.ABSENCE);
    assertThat(lake.outside().get("/metrics").body()).contains("junction_ratify_breaker_tripped 0");
    lake.assertInvariants();
  }

  @Test
  void anExpiredClaimStaysOpenWhileACommitMightBeItsOrTheCatalogIsAway() {
    Statement claim = claim(true);
    awaitExpiry(1);
    Fault away = lake.upstreamFaults().always(Match.load(), FaultAction.refuse(403));
    assertThat(ours(upkeep.ratify(true)))
        .extracting(Upkeep.Ruling::verdict)
        .containsExactly(Upkeep.Finding.UNREACHABLE);
    away.cancel();

    RawCommit.on(lake).send(lake.token());

    assertThat(ours(upkeep.ratify(true)))
        .extracting(Upkeep.Ruling::verdict)
        .containsExactly(Upkeep.Finding.UNVERIFIABLE);
    assertThat(runs.now(claim).waiting().reason()).isEqualTo(Waiting.Reason.UNVERIFIABLE);
    closeByHand(claim);
  }

  @Test
  void reconcileAbortsOnlyAnEntryWhoseWindowIsEmptyAndWhole() {
    Table table = lake.inspector().table("t");
    Statement busy = lake.client().operations().open(new OperationRequests.Open("t", false, 5));
    assertThat(upkeep.reconcile(busy.id(), true).detail()).contains("still open");
    table.newAppend().commit();
    long inWindow = table.currentSnapshot().snapshotId();
    Statement quiet = claim(false);
    // Showing the credential proves nothing of a writer that commits past the face.
    new Outside(lake.worker().face(), quiet.credential()).get("/v1/config");
    awaitExpiry(2);
    table.newAppend().commit();
    assertThat(ours(upkeep.ratify(true)))
        .extracting(Upkeep.Ruling::verdict)
        .containsOnly(Upkeep.Finding.UNVERIFIABLE);

    assertThat(upkeep.reconcile(busy.id(), true).detail()).contains("1 snapshots added");
    table.expireSnapshots().expireSnapshotId(inWindow).commit();
    assertThat(upkeep.reconcile(busy.id(), true).detail()).contains("0 snapshots added, 1 expired");
    assertThat(upkeep.reconcile(quiet.id(), false).verdict()).isEqualTo(Upkeep.Finding.ABORTED);
    assertThat(List.of(busy, quiet))
        .extracting(entry -> runs.now(entry).outcome())
        .containsOnly(Outcome.OPEN);

    assertThat(upkeep.reconcile(quiet.id(), true).applied()).isTrue();
    assertThat(runs.now(quiet).proof().kind()).isEqualTo(Proof.Kind.FORENSIC);
    assertThat(runs.now(quiet).proof().detail())
        .contains("Window from", "0 snapshots added, 0 expired");
    closeByHand(busy);
  }

  @Test
  void reconcileWaitsForACommitThatIsUnderWay() {
    Statement claim = claim(false);
    RawCommit commit = RawCommit.on(lake);
    Fault held = lake.upstreamFaults().once(Match.commit(), FaultAction.holdRequest());
    CompletableFuture<Integer> status =
        CompletableFuture.supplyAsync(() -> commit.send(lake.token()));
    held.awaitFired();
    awaitExpiry(1);

    assertThat(upkeep.reconcile(claim.id(), true).applied()).isFalse();

    held.release();
    assertThat(status.join()).isEqualTo(200);
    closeByHand(claim);
  }

  private Statement claim(boolean attributable) {
    return lake.client().operations().open(new OperationRequests.Open("t", attributable, 2));
  }

  private void awaitExpiry(int claims) {
    WorkflowRuns.until(() -> assertThat(ours(upkeep.ratify(false))).hasSize(claims));
  }

  private void closeByHand(Statement entry) {
    lake.admin()
        .operations()
        .close(entry.id(), new OperationRequests.Close(Outcome.NO_OP, null, "the test is over"));
  }

  private List<Upkeep.Ruling> ours(Upkeep.RatifyReport report) {
    return report.verdicts().stream()
        .filter(ruling -> ruling.workspace().equals(lake.name()))
        .toList();
  }
}
