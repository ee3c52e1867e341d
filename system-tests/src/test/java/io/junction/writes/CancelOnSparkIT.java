package io.junction.writes;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cancel and timeout, while Spark has the statement. */
@SystemTest(workers = 2, restUpstream = true)
@Order(3) // It mostly waits, so an @OwnStack class runs beside it.
@Alone
class CancelOnSparkIT {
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
    Statement waiter = stop.start(lake, "UPDATE t SET id = 0", 6);
    runs.awaitWaiting(waiter, Waiting.Reason.TURN);
    stop.assertStops(lake, waiter);
    Statement second = stop.start(lake, "INSERT INTO t " + WorkflowRuns.ENDLESS, 6);
    Stop.CANCEL.assertStops(lake, endless);
    stop.assertStops(lake, second);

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
      Stop.CANCEL.assertStops(lake, endless);
    }

    assertSparkIsFree();
  }

  @Test
  void anExecuteThatStallsBeforeSparkAndResumesAfterTheCancelDoesNothing() {
    lake.writeOnSpark();
    lake.stack().spark().pause();
    Statement insert = lake.start("INSERT INTO t VALUES (1)");
    WorkflowRuns.until(
        () ->
            assertThat(
                    runs.workflow(insert).describe().getRawDescription().getPendingActivitiesList())
                .anyMatch(activity -> activity.hasLastStartedTime()));

    Stop.CANCEL.assertStops(lake, insert);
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
}
