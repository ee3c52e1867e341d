package io.junction.port;

import static org.apache.hive.service.rpc.thrift.TOperationState.FINISHED_STATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client that has not heard how a write ended sends it again. */
@SystemTest
@SuppressWarnings("NullAway.Init")
class ResendsIT {
  private static final String INSERT = "INSERT INTO t VALUES ('a')";

  Lake lake;
  private BareClient client;

  @BeforeEach
  void connect() throws Exception {
    lake.ok("CREATE TABLE t (v STRING)");
    client = new BareClient(lake);
  }

  @AfterEach
  void disconnect() {
    client.close();
  }

  @Test
  void afterAReconnectOnlyAKeyJoins() throws Exception {
    String keyed = "/* {\"app\": \"dbt\"} */\n/* junction.key=order 1 */ " + INSERT;
    loseTheReplyTo(keyed, 1);
    client.run(keyed);
    assertThat(lake.rows("t")).hasSize(1);
    assertThat(lake.sql(keyed, "order 1").replayed()).isTrue();

    loseTheReplyTo(INSERT, 2);
    client.run(INSERT);
    assertThat(lake.rows("t")).hasSize(3);
  }

  @Test
  void aKeyedWriteOutlivesItsSocket() throws Exception {
    String keyed = "INSERT INTO t SELECT 'a' /* junction.key=k */";
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    try (BareClient lost = new BareClient(lake)) {
      lost.send(keyed);
      held.awaitFired();
    }
    TOperationHandle again = client.start(keyed);
    held.release();

    assertThat(client.await(again)).isEqualTo(FINISHED_STATE);
    assertThat(lake.rows("t")).hasSize(1);
  }

  @Test
  void onOneConnectionARepeatJoinsUntilTheOutcomeIsDelivered() throws Exception {
    client.start(INSERT);
    awaitRows(1);
    client.run("SELECT 1");
    assertThat(client.await(client.start(INSERT))).isEqualTo(FINISHED_STATE);
    assertThat(lake.rows("t")).hasSize(1);

    client.run(INSERT);
    client.run(INSERT);
    assertThat(lake.rows("t")).hasSize(3);
  }

  @Test
  void soDoTheStatementsOfATransaction() throws Exception {
    for (String sql : List.of("BEGIN", INSERT, "COMMIT")) {
      client.start(sql);
      assertThat(client.await(client.start(sql))).as(sql).isEqualTo(FINISHED_STATE);
    }

    assertThat(lake.rows("t")).hasSize(1);
  }

  @Test
  void onlyAWellFormedCommentIsAKey() throws Exception {
    String inString = "INSERT INTO t VALUES ('it\\'s /* junction.key=k */')";
    client.run(inString);
    client.run(inString);
    client.run("/* junction.key=k */ " + INSERT);

    Map.of(
            "/* junction.key=k */ DELETE FROM t",
            "different request",
            "-- junction.key=k\n" + INSERT,
            "Write a key as",
            "/* junction.key= */ " + INSERT,
            "1 to 255",
            "/* junction.key=a */ /* junction.key=b */ " + INSERT,
            "Give it one")
        .forEach(
            (sql, message) ->
                assertThatThrownBy(() -> client.run(sql), sql).hasMessageContaining(message));
    assertThat(lake.rows("t")).hasSize(3);
  }

  private void loseTheReplyTo(String sql, int rowsAfterwards) throws Exception {
    try (BareClient lost = new BareClient(lake)) {
      lost.send(sql);
      awaitRows(rowsAfterwards);
    }
  }

  private void awaitRows(int count) {
    await().atMost(Duration.ofMinutes(1)).until(() -> lake.rows("t").size() == count);
  }
}
