package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cancel and timeout, around the commit. The answer always matches the rows. */
@SystemTest(workers = 2, restUpstream = true)
class CancelIT {
  private static final String INSERT = "INSERT INTO t VALUES (1)";

  /** Enough to reach the commit while the other cases run too. */
  private static final int TIMEOUT_SECONDS = 12;

  Lake lake;
  WorkflowRuns runs;

  @BeforeEach
  void createTable() {
    runs = new WorkflowRuns(lake);
    lake.ok("CREATE TABLE t (id INT)");
  }

  @ParameterizedTest
  @EnumSource(Stop.class)
  void beforeTheFenceNothingLands(Stop stop) {
    lake.writeOnSpark();
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement insert = stop.start(lake, INSERT, TIMEOUT_SECONDS);
    held.awaitFired();

    stop.assertStops(lake, insert);
    held.releaseAndAwait();

    assertThat(lake.rows("t")).isEmpty();
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource(Stop.class)
  void onceTheUpstreamHasTakenItTheWriteSucceeds(Stop stop) {
    Fault held = lake.upstreamFaults().once(Match.commit(), FaultAction.holdReply());
    Statement insert = stop.start(lake, INSERT, TIMEOUT_SECONDS);
    held.awaitFired();

    assertThat(stop.end(lake, insert).state()).isEqualTo(State.SUCCEEDED);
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
}
