package io.junction.port;

import static io.junction.port.JdbcDriver.execute;
import static io.junction.port.JdbcDriver.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a connection keeps between its statements, and that each statement runs under it. */
@SystemTest
@SuppressWarnings("NullAway.Init")
class ConnectionStateIT {
  private static final String DYNAMIC = "SET spark.sql.sources.partitionOverwriteMode = DYNAMIC";

  Lake lake;
  private final SoftAssertions soft = new SoftAssertions();
  private Connection connection;

  @BeforeEach
  void connect() throws SQLException {
    connection = JdbcDriver.KYUUBI.connect(lake);
  }

  @AfterEach
  void reportTheMisses() throws SQLException {
    connection.close();
    soft.assertAll();
  }

  @Test
  void useLeadsShortNamesAndOutlivesItsSchema() throws SQLException {
    run("CREATE SCHEMA sales", "USE sales", "CREATE TABLE t AS SELECT 1 AS id");
    refused("USE nowhere", "main.nowhere");

    answer("SELECT current_schema(), id FROM t", "sales|1");
    soft.assertThat(lake.query("SELECT id FROM sales.t")).containsExactly("1");
    run("DROP SCHEMA sales CASCADE", "CREATE SCHEMA sales", "USE main");
    answer("SELECT current_schema()", "default");
  }

  @Test
  void settingsHoldForTheirConnectionOnly() throws SQLException {
    run("SET TIME ZONE 'Asia/Tokyo'", "SET spark.sql.mapKeyDedupPolicy = last_win");
    answer("SET spark.sql.ansi.enabled = FALSE", "spark.sql.ansi.enabled|false");
    refused("SET spark.sql.runSQLOnFiles = true", "spark.sql.runSQLOnFiles");

    // Twice, so that one meets a session that was made ahead.
    for (int i = 0; i < 2; i++) {
      answer(
          "SELECT hour(timestamp_seconds(0)), 1 / 0, '1' + 1, map(1, 'a', 1, 'b')[1]",
          "9|NULL|2.0|b");
      soft.assertThat(lake.query("SELECT current_timezone(), '1' + 1")).containsExactly("UTC|2");
    }
    run("RESET spark.sql.ansi.enabled");
    refused("SELECT 1 / 0", "DIVIDE_BY_ZERO");
    answer("SET spark.sql.session.timeZone", "spark.sql.session.timeZone|Asia/Tokyo");
    run("RESET");
    answer("SELECT current_timezone()", "UTC");
  }

  @Test
  void writesAndFiltersAreInTheTimeZone() throws SQLException {
    run("CREATE TABLE t (id INT, at TIMESTAMP) PARTITIONED BY (days(at))");
    run("SET TIME ZONE 'Asia/Tokyo'");
    run("/* junction.key=k */ INSERT INTO t VALUES (1, TIMESTAMP '1970-01-02 08:00:00')");
    run(
        "INSERT INTO t VALUES (2, TIMESTAMP '1970-01-02 10:00:00'), (3, TIMESTAMP '1970-01-03 01:00:00')");

    answer("SELECT id FROM t WHERE CAST(at AS DATE) = '1970-01-02' ORDER BY id", "1", "2");
    run("DELETE FROM t WHERE at >= '1970-01-03'");
    soft.assertThat(lake.rows("t", "id, unix_seconds(at) DIV 3600"))
        .containsExactlyInAnyOrder("1|23", "2|25");
    soft.assertThat(entry("k").settings())
        .isEqualTo(Map.of("spark.sql.session.timeZone", "Asia/Tokyo"));
  }

  @Test
  void aDynamicOverwriteIsCountedCappedUndoneAndStaged() throws SQLException {
    lake.ok("CREATE TABLE t (id INT, p INT) PARTITIONED BY (p)");
    lake.ok("INSERT INTO t VALUES (1, 1), (2, 1), (3, 2)");
    run(DYNAMIC, "/* junction.key=k */ INSERT OVERWRITE t VALUES (4, 1)");

    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("3", "4");
    soft.assertThat(entry("k").affectedRows()).isEqualTo(new AffectedRows(1, 0, 2));
    lake.client().run(StatementRequest.undo(entry("k").id()), null).orThrow();
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("1", "2", "3");

    StatementRequest script =
        StatementRequest.script(DYNAMIC + "; INSERT OVERWRITE t VALUES (5, 2)");
    soft.assertThat(lake.client().run(script.withMaxAffectedRows(1L), null).error())
        .extracting(StatementError::code)
        .isEqualTo(ErrorCode.TOO_MANY_ROWS);

    run("BEGIN", "INSERT OVERWRITE t VALUES (6, 2)");
    lake.ok("INSERT INTO t VALUES (7, 2)");
    refused("COMMIT", "conflict");
    run(
        "BEGIN",
        "INSERT INTO t VALUES (8, 2), (9, 3)",
        "INSERT OVERWRITE t VALUES (10, 2)",
        "COMMIT");
    soft.assertThat(lake.rows("t", "id")).containsExactlyInAnyOrder("1", "2", "9", "10");
    lake.assertInvariants();
  }

  @Test
  void aTemporaryViewIsCheckedAndKeptForItsConnection() throws SQLException {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id", "CREATE VIEW v AS SELECT 'lasting' AS id");
    run("CREATE TEMPORARY VIEW v AS SELECT id + 1 AS id FROM t");
    refused("CREATE OR REPLACE TEMPORARY VIEW v AS SELECT nothing FROM t", "nothing");

    run("BEGIN; CREATE TEMPORARY VIEW w AS TABLE v; INSERT INTO t TABLE w; DROP VIEW v; COMMIT");
    soft.assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "2");
    soft.assertThat(lake.query("SELECT * FROM v")).containsExactly("lasting");
    run("DROP VIEW v");
    answer("SELECT * FROM v", "lasting");
  }

  @Test
  void transactionsAnswerSensibly() throws SQLException {
    lake.ok("CREATE TABLE t (id INT)");
    refused("COMMIT", "no transaction");
    run("ROLLBACK", "START TRANSACTION", "INSERT INTO t VALUES (1)");
    refused("BEGIN", "COMMIT or ROLLBACK first");
    refused("INSERT INTO nowhere VALUES (1)", "nowhere");
    answer("SELECT * FROM t", "1");
    soft.assertThat(lake.rows("t")).isEmpty();
    run("COMMIT", "BEGIN", "INSERT INTO t VALUES (2)", "ROLLBACK", "INSERT INTO t VALUES (3)");

    soft.assertThat(lake.rows("t")).containsExactlyInAnyOrder("1", "3");
  }

  @Test
  void nothingLandsByItselfAfterATransactionHasEndedOrFailedToBegin() throws SQLException {
    lake.ok("CREATE TABLE t (id INT)");
    run("BEGIN", "INSERT INTO t VALUES (1)");
    lake.client().transactions().rollback(openTransactions().get(0).id().toString());
    refused("INSERT INTO t VALUES (2)", "was rolled back");
    refused("COMMIT", "cancelled");

    for (String begin :
        List.of("/* commit 4f */ START TRANSACTION READ ONLY", "/* junction.key=k */ BEGIN")) {
      refused(begin, "BEGIN");
      refused("INSERT INTO t VALUES (3)", "BEGIN has failed");
      refused("COMMIT", "BEGIN has failed");
      run("ROLLBACK");
    }
    soft.assertThat(lake.rows("t")).isEmpty();
  }

  @Test
  void norAfterItHasExpired() throws SQLException {
    run("CREATE TABLE t (id INT)", "BEGIN", "INSERT INTO t VALUES (1)");
    try (Connection ledger = lake.jdbc();
        var expire =
            ledger.prepareStatement(
                "UPDATE junction.operations SET deadline = now() WHERE id = ?")) {
      expire.setObject(1, openTransactions().get(0).id());
      expire.execute();
    }

    refused("INSERT INTO t VALUES (2)", "expired");
    run("ROLLBACK", "INSERT INTO t VALUES (3)");
    soft.assertThat(lake.rows("t")).containsExactly("3");
  }

  @Test
  void closingRollsBack() throws SQLException {
    run("BEGIN", "CREATE TABLE t AS SELECT 1 AS id");
    UUID id = openTransactions().get(0).id();

    connection.close();

    assertThat(lake.client().await(id).state()).isEqualTo(State.CANCELLED);
  }

  private List<Statement> openTransactions() {
    return lake.client().transactions().list().toList();
  }

  private Statement entry(String key) {
    return lake.client().history(HistoryFilter.ALL.withKey(key)).findFirst().orElseThrow();
  }

  private void run(String... statements) throws SQLException {
    execute(connection, statements);
  }

  private void answer(String sql, String... rows) throws SQLException {
    soft.assertThat(query(connection, sql)).as(sql).containsExactly(rows);
  }

  private void refused(String sql, String message) {
    soft.assertThatThrownBy(() -> run(sql), sql).hasMessageContaining(message);
  }
}
