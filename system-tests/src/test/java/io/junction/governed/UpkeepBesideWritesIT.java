package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.junction.client.Transaction;
import io.junction.contract.MaintenanceTask;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An open transaction loses to any write that came first, and must not lose to a compaction. */
@SideBySide
class UpkeepBesideWritesIT extends Governed {
  @BeforeEach
  void threeSmallFiles() {
    lake.ok(
        "CREATE TABLE t AS SELECT 1 id", "INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)");
  }

  @Test
  void aTransactionWritesATableThatWasCompactedAfterItsMoment() {
    try (Transaction tx = lake.client().transactions().open()) {
      tx.run("SELECT * FROM t");
      assertThat(lake.client().tables().maintain("t", MaintenanceTask.COMPACT).orThrow().outcome())
          .isEqualTo(Outcome.COMMITTED);
      tx.run("UPDATE t SET id = 10 WHERE id = 1");
      tx.commit();
    }
    stored("t").containsExactlyInAnyOrder("10", "2", "3");
    lake.assertInvariants();
  }

  @Test
  void itsMomentStillHidesAWriteThatFollowsTheCompaction() {
    try (Transaction tx = lake.client().transactions().open()) {
      tx.run("SELECT * FROM t");
      lake.client().tables().maintain("t", MaintenanceTask.COMPACT).orThrow();
      lake.ok("INSERT INTO t VALUES (4)");
      lake.client().tables().maintain("t", MaintenanceTask.COMPACT).orThrow();

      answer(
              lake.client(),
              StatementRequest.of("SELECT * FROM t").inTransaction(tx.id().toString()))
          .containsExactlyInAnyOrder("1", "2", "3");
    }
  }

  @Test
  void aCompactionWaitsForATransactionThatHasWrittenTheTable() {
    Statement maintain;
    try (Transaction tx = lake.client().transactions().open()) {
      tx.run("UPDATE t SET id = 10 WHERE id = 1");
      maintain =
          lake.client()
              .start(StatementRequest.maintain("t", MaintenanceTask.COMPACT), "k", Duration.ZERO);
      await().atMost(Duration.ofMinutes(1)).until(() -> compactionHasHadItsTurn(maintain));
      tx.commit();
    }
    lake.await(maintain).orThrow();
    stored("t").containsExactlyInAnyOrder("10", "2", "3");
    lake.assertInvariants();
  }

  /** On a slow machine the transaction is old by then, and the compaction does not start. */
  private boolean compactionHasHadItsTurn(Statement maintain) throws SQLException {
    try (Connection jdbc = lake.jdbc();
        PreparedStatement ask =
            jdbc.prepareStatement(
                """
                SELECT FROM operations m WHERE id = ? AND (outcome <> 'open' OR EXISTS (
                  SELECT FROM operations c JOIN targets t ON t.operation_id = c.id
                  WHERE c.dataset_id = m.dataset_id AND c.verb = 'COMPACT' AND NOT t.queued))
                """)) {
      ask.setObject(1, maintain.id());
      try (ResultSet found = ask.executeQuery()) {
        return found.next();
      }
    }
  }
}
