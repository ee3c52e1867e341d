package io.junction.writes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Waiting;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cancel and timeout, at each step. The answer always matches the rows. */
@SystemTest(workers = 2, restUpstream = true)
@Order(3) // It mostly waits, so an @OwnStack class runs beside it.
@Alone
class CancelIT {
  private static final String INSERT = "INSERT INTO t VALUES (1)";

  /** The two ways to stop a write, and how each ends when nothing lands. */
  enum Stop {
    CANCEL(State.CANCELLED, ErrorCode.CANCELLED),
    TIMEOUT(State.FAILED, ErrorCode.TIMEOUT);

    final State state;
    final ErrorCode code;

    Stop(State state, ErrorCode code) {
      this.state = state;
      this.code = code;
    }
  }

  Lake lake;
  WorkflowRuns runs;

  @BeforeEach
  void createTable() {
    runs = new WorkflowRuns(lake);
    lake.ok("CREATE TABLE t (id INT)");
  }

  @ParameterizedTest
  @EnumSource(Stop.class)
  void sparkReallyStopsAndAWaiterStopsToo(Stop stop) {
    Fault running = lake.faceFaults().once(Match.load("t"), FaultAction.observe());
    Statement endless = lake.start("INSERT INTO t " + WorkflowRuns.ENDLESS);
    running.awaitFired();
    Statement waiter = start(stop, "UPDATE t SET id = 0");
    runs.awaitWaiting(waiter, Waiting.Reason.TURN);
    assertStopped(stop, waiter);
    Statement second = start(stop, "INSERT INTO t " + WorkflowRuns.ENDLESS);
    assertStopped(Stop.CANCEL, endless);
    assertStopped(stop, second);

    assertSparkIsFree();
  }

  /** The cancels are spread over the time in which Spark plans and prepares the first job. */
  @Test
  void aJobThatSparkSubmitsAfterTheCancelIsStoppedToo() throws InterruptedException {
    for (int millis = 0; millis < 600; millis += 60) {
      // New and wide, so that Spark takes long to compile it.
      String terms =
          IntStream.range(millis, millis + 60).mapToObj(n -> "id + " + n).collect(joining(", "));
      Fault planning = lake.faceFaults().once(Match.load("t"), FaultAction.observe());
      Statement endless =
          lake.start(
              "INSERT INTO t " + WorkflowRuns.ENDLESS.replace("hash(id)", "hash(" + terms + ")"));
      planning.awaitFired();
      Thread.sleep(millis);
      assertStopped(Stop.CANCEL, endless);
    }

    assertSparkIsFree();
  }

  @ParameterizedTest
  @EnumSource(Stop.class)
  void beforeTheFenceNothingLands(Stop stop) {
    lake.writeOnSpark();
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement insert = start(stop, INSERT);
    held.awaitFired();

    assertStopped(stop, insert);
    held.releaseAndAwait();

    assertThat(lake.rows("t")).isEmpty();
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource(Stop.class)
  void onceTheUpstreamHasTakenItTheWriteSucceeds(Stop stop) {
    Fault held = lake.upstreamFaults().once(Match.commit(), FaultAction.holdReply());
    Statement insert = start(stop, INSERT);
    held.awaitFired();

    assertThat(end(stop, insert).state()).isEqualTo(State.SUCCEEDED);
    held.releaseAndAwait();

    assertThat(lake.rows("t")).containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void aCancelledCreateAsSelectIsCompensated() {
    Fault held = lake.faceFaults().once(Match.commit("u"), FaultAction.holdRequest());
    Statement create = lake.start("CREATE TABLE u AS SELECT 1 AS id");
    held.awaitFired();
    assertThat(lake.inspector().files()).anyMatch(file -> file.toString().endsWith(".parquet"));

    runs.workflow(create).cancel();

    assertThat(lake.await(create).state()).isEqualTo(State.CANCELLED);
    assertThat(lake.inspector().files()).noneMatch(file -> file.toString().endsWith(".parquet"));
    held.releaseAndAwait();
    runs.awaitEnd(create);
    assertThat(runs.workflow(create).describe().getStatus())
        .isEqualTo(WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_CANCELED);
    lake.assertInvariants();
  }

  @Test
  void anExecuteThatStallsBeforeSparkAndResumesAfterTheCancelDoesNothing() {
    lake.writeOnSpark();
    lake.stack().spark().pause();
    Statement insert = lake.start(INSERT);
    WorkflowRuns.until(
        () ->
            assertThat(
                    runs.workflow(insert).describe().getRawDescription().getPendingActivitiesList())
                .anyMatch(activity -> activity.hasLastStartedTime()));

    assertStopped(Stop.CANCEL, insert);
    lake.stack().spark().resume();

    lake.ok("INSERT INTO t VALUES (2)");

    assertThat(runs.now(insert).attempts()).isZero();
    assertThat(lake.rows("t")).containsExactly("2");
    lake.assertInvariants();
  }

  /** The write would never get a core if an endless statement still ran. */
  private void assertSparkIsFree() {
    StatementRequest insert =
        StatementRequest.of("INSERT INTO t SELECT id FROM range(7, 8)")
            .withTimeout(Duration.ofSeconds(60));
    assertThat(lake.await(lake.client().submit(insert, null, Duration.ZERO)).state())
        .isEqualTo(State.SUCCEEDED);
    assertThat(lake.rows("t")).containsExactly("7");
    lake.assertInvariants();
  }

  private Statement start(Stop stop, String sql) {
    return lake.client()
        .submit(
            StatementRequest.of(sql)
                .withTimeout(Duration.ofSeconds(stop == Stop.TIMEOUT ? 6 : 600)),
            null,
            Duration.ZERO);
  }

  private Statement end(Stop stop, Statement statement) {
    if (stop == Stop.CANCEL) {
      lake.client().cancel(statement.id());
    }
    return lake.await(statement);
  }

  private void assertStopped(Stop stop, Statement statement) {
    Statement ended = end(stop, statement);
    assertThat(ended.state()).isEqualTo(stop.state);
    assertThat(ended.error().code()).isEqualTo(stop.code);
    assertThat(ended.outcome()).isEqualTo(Outcome.ABORTED);
  }
}
