package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.Waiting;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.temporal.api.history.v1.HistoryEvent;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an operator sees of a write in Temporal, and does to it there. */
@SystemTest(workers = 2, restUpstream = true)
class OperatorIT {
  private static final String INCREMENT = "UPDATE t SET v = v + 1";

  /** Where a write is held while the operator acts. */
  enum Moment {
    EXECUTING,
    BEFORE_THE_FENCE,
    PAST_THE_FENCE,
    LANDED
  }

  Lake lake;
  WorkflowRuns runs;

  @BeforeEach
  void createTable() {
    runs = new WorkflowRuns(lake);
    lake.ok("CREATE TABLE t AS SELECT 0 AS v");
  }

  @ParameterizedTest
  @EnumSource(Moment.class)
  void ratifyClosesATerminatedWriteAndFreesItsTurn(Moment moment) {
    Fault held = holdAt(moment);
    Statement update = lake.start(INCREMENT);
    held.awaitFired();
    Statement terminatedWaiter = lake.start("UPDATE t SET v = v + 100");
    Statement waiter = lake.start("UPDATE t SET v = v + 10");
    runs.awaitWaiting(waiter, Waiting.Reason.TURN);

    runs.workflow(terminatedWaiter).terminate("test");
    runs.workflow(update).terminate("test");
    runs.ratifyUntil(
        () ->
            assertThat(List.of(update, terminatedWaiter))
                .allMatch(write -> runs.now(write).ended()));
    assertThat(lake.await(waiter).state()).isEqualTo(State.SUCCEEDED);
    held.releaseAndAwait();

    boolean lands = moment == Moment.PAST_THE_FENCE || moment == Moment.LANDED;
    assertThat(lake.rows("t")).containsExactly(lands ? "11" : "10");
    assertThat(runs.now(update).outcome()).isEqualTo(lands ? Outcome.COMMITTED : Outcome.ABORTED);
    assertThat(runs.now(terminatedWaiter).error().code()).isEqualTo(ErrorCode.ABANDONED);
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource(Moment.class)
  void aWriteThatIsResetWhileItRunsLandsOnce(Moment moment) {
    Fault held = holdAt(moment);
    Statement update = lake.start(INCREMENT);
    held.awaitFired();

    runs.reset(update, runs.resetPoints(update).get(0));
    assertThat(lake.await(update).outcome()).isEqualTo(Outcome.COMMITTED);
    held.releaseAndAwait();

    assertThat(lake.rows("t")).containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void resettingAnEndedWriteToAnyStepChangesNothing() {
    for (Statement write :
        List.of(
            lake.sql(INCREMENT),
            lake.sql("CREATE TABLE u AS SELECT 1 DIV id AS v FROM range(1)"))) {
      runs.awaitEnd(write);
      List<Long> points = runs.resetPoints(write);
      assertThat(points).hasSizeGreaterThan(1);
      for (int i = points.size() - 1; i >= 0; i--) {
        runs.reset(write, points.get(i));
        runs.awaitEnd(write);
        assertThat(runs.now(write)).isEqualTo(write);
      }
    }
    assertThat(lake.rows("t")).containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void aWriteIsFoundByItsAttributesAndShowsItsStepsAndWhyItWaits() {
    Fault held = holdAt(Moment.BEFORE_THE_FENCE);
    Statement update = lake.start(INCREMENT);
    held.awaitFired();
    Statement waiter = lake.start("UPDATE t SET nope = 1");
    WorkflowRuns.until(
        () ->
            assertThat(
                    runs.workflow(waiter)
                        .query(
                            "__temporal_workflow_metadata",
                            io.temporal.api.sdk.v1.WorkflowMetadata.class)
                        .getCurrentDetails())
                .contains("Waiting", update.id().toString()));
    held.release();
    runs.awaitEnd(waiter);

    String query =
        "JunctionWorkspace='%s' AND JunctionTable='main.default.t' AND JunctionPrincipal='owner' AND JunctionVerb='UPDATE' AND JunctionOutcome='committed'"
            .formatted(lake.name());
    WorkflowRuns.until(
        () ->
            assertThat(lake.temporal().listExecutions(query))
                .extracting(run -> run.getExecution().getWorkflowId())
                .containsExactly(update.workflowId()));
    assertThat(runs.workflow(update).describe().getStaticSummary()).contains("owner");
    assertThat(runs.history(update).getEvents())
        .filteredOn(HistoryEvent::hasUserMetadata)
        .extracting(
            event ->
                event
                    .getUserMetadata()
                    .getSummary()
                    .getData()
                    .toStringUtf8()
                    .replace("\"", "")
                    .split("[ :]", -1)[0])
        .containsSubsequence("Admit", "Open", "Claim", "Execute", "Confirm", "Close");
    var failure =
        runs.history(waiter)
            .getLastEvent()
            .getWorkflowExecutionFailedEventAttributes()
            .getFailure();
    assertThat(failure.getMessage()).contains("`nope`");
    assertThat(failure.getStackTrace()).isEmpty();
  }

  @Test
  void noCredentialAppearsInAHistory() {
    lake.faceFaults().once(Match.commit("t"), FaultAction.refuse(500));
    Statement update = lake.ok(INCREMENT);
    runs.awaitEnd(update);

    String history =
        new String(runs.history(update).getHistory().toByteArray(), StandardCharsets.ISO_8859_1);

    assertThat(update.attempts()).isEqualTo(2);
    String sparkToken =
        lake.stack().sparkUrl().substring(lake.stack().sparkUrl().indexOf("token=") + 6);
    assertThat(history)
        .contains(INCREMENT)
        .doesNotContainPattern("j[atq]_[0-9a-f]{48}")
        .doesNotContain(sparkToken, "Bearer");
  }

  private Fault holdAt(Moment moment) {
    return switch (moment) {
      case EXECUTING -> lake.faceFaults().once(Match.load("t"), FaultAction.holdRequest());
      case BEFORE_THE_FENCE -> lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
      case PAST_THE_FENCE -> lake.upstreamFaults().once(Match.commit(), FaultAction.holdRequest());
      case LANDED -> lake.upstreamFaults().once(Match.commit(), FaultAction.holdReply());
    };
  }
}
