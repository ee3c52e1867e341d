package io.junction.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.JunctionClient;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.lab.Alone;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.sql.Connection;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** A worker dies with a connection in a transaction, and in the middle of a script. */
@SystemTest(workers = 2, restUpstream = true)
@Alone
@SuppressWarnings("NullAway.Init")
class LostWorkerIT {
  Lake lake;

  @Test
  void theTransactionIsRolledBackAndTheScriptKeepsItsContext() throws Exception {
    lake.ok("CREATE SCHEMA s", "CREATE TABLE s.t (v STRING)", "CREATE TABLE other (id INT)");
    Connection connection = JdbcDriver.KYUUBI.connect(lake);
    JdbcDriver.execute(connection, "BEGIN", "INSERT INTO other VALUES (1)");
    UUID transaction = lake.client().transactions().list().findFirst().orElseThrow().id();
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement script =
        lake.start(
            """
            BEGIN; USE s; SET TIME ZONE 'Asia/Tokyo'; CREATE TEMPORARY VIEW v AS SELECT 'view' AS v;
            INSERT INTO t SELECT 'before';
            INSERT INTO t SELECT concat_ws(' ', v, current_schema(), current_timezone()) FROM v;
            COMMIT
            """);
    held.awaitFired();

    lake.worker().process().kill();
    held.release();
    JunctionClient survivor = lake.client(lake.lab().workers().get(1));
    try (Connection ledger = lake.jdbc();
        var skipTheWait = ledger.createStatement()) {
      skipTheWait.execute(
          "UPDATE junction.connections SET heartbeat_at = now() - interval '1 min'");
    }
    JunctionClient.create(lake.lab().workers().get(1).api(), lake.stack().adminToken())
        .upkeep()
        .ratify(true);

    assertThat(survivor.get(transaction, Duration.ofSeconds(60)).state())
        .isEqualTo(State.CANCELLED);
    survivor.await(script.id()).orThrow();
    assertThat(lake.rows("s.t")).containsExactlyInAnyOrder("before", "view s Asia/Tokyo");
    assertThat(lake.rows("other")).isEmpty();
  }
}
