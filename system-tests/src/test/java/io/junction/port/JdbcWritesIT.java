package io.junction.port;

import static io.junction.port.JdbcDriver.execute;
import static io.junction.port.JdbcDriver.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.junction.contract.Outcome;
import io.junction.contract.Tenancy;
import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writes, transactions, errors and signing in, with the stock JDBC drivers on the SQL port. */
@SystemTest
@SideBySide
class JdbcWritesIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  Lake lake;

  @BeforeEach
  void createTable() {
    lake.ok("CREATE TABLE t (id INT, name STRING)");
  }

  @ParameterizedTest
  @EnumSource
  void aWriteGivesItsCountAndLogsItsLedgerId(JdbcDriver driver) throws Exception {
    try (Connection connection = driver.connect(lake);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO t VALUES (?, ?), (2, NULL), (3, NULL)");
        Statement update = connection.createStatement()) {
      insert.setInt(1, 1);
      insert.setString(2, "O'Hara");
      assertThat(insert.execute()).isFalse();
      assertThat(update.execute("UPDATE t SET name = 'x' WHERE id > 1")).isFalse();

      // Kyuubi's driver does not look at the count.
      if (driver == JdbcDriver.HIVE) {
        assertThat(List.of(insert.getUpdateCount(), update.getUpdateCount())).containsExactly(3, 2);
      }
      assertThat(String.join("\n", JdbcDriver.log(update)))
          .contains(entry("UPDATE").id().toString());
    }
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|O'Hara", "2|x", "3|x");
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource
  void anErrorHasItsSqlstateAndLeavesTheConnectionUsable(JdbcDriver driver) throws SQLException {
    record Failure(String sql, String sqlstate, String message) {}
    SoftAssertions softly = new SoftAssertions();
    try (Connection connection = driver.connect(lake)) {
      for (Failure failure :
          List.of(
              new Failure("SELEC 1", "42601", "SELEC"),
              new Failure("SELECT * FROM missing", "42P01", "missing"),
              new Failure("SELECT missing FROM t", "42703", "missing"),
              new Failure("INSERT INTO t VALUES (1 DIV 0, 'x')", "22012", "DIVIDE_BY_ZERO"),
              new Failure(
                  "SET spark.sql.caseSensitive = true", "0A000", "spark.sql.caseSensitive"))) {
        SQLException error = errorOf(connection, failure.sql());
        softly.assertThat(error.getSQLState()).as(failure.sql()).isEqualTo(failure.sqlstate());
        softly.assertThat(error.getMessage()).contains(failure.message());
      }
      assertThat(query(connection, "SELECT count(*) FROM t")).containsExactly("0");
    }
    softly.assertAll();
  }

  @ParameterizedTest
  @EnumSource
  void aCancelledWriteLandsNothing(JdbcDriver driver) throws Exception {
    Fault held = lake.faceFaults().once(Match.load("t"), FaultAction.holdRequest());
    try (Connection connection = driver.connect(lake);
        Statement statement = connection.createStatement()) {
      FutureTask<Boolean> insert =
          new FutureTask<>(() -> statement.execute("INSERT INTO t SELECT id, 'x' FROM range(3)"));
      new Thread(insert).start();
      held.awaitFired();
      // A driver drops a cancel that comes before it has the handle, which the log needs too.
      await().atMost(PATIENCE).until(() -> !JdbcDriver.log(statement).isEmpty());

      statement.cancel();

      assertThatThrownBy(() -> insert.get(1, TimeUnit.MINUTES))
          .cause()
          .isInstanceOfSatisfying(
              SQLException.class, error -> assertThat(error.getSQLState()).isEqualTo("01000"));
      held.releaseAndAwait();
      execute(connection, "INSERT INTO t VALUES (7, 'next')");
    }
    assertThat(lake.rows("t")).containsExactly("7|next");
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource
  void aQueryEndsAtItsTimeout(JdbcDriver driver) throws SQLException {
    try (Connection connection = driver.connect(lake);
        Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(
              () -> statement.execute("SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 1)"))
          .isInstanceOf(SQLTimeoutException.class);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionIsSqlText(JdbcDriver driver) throws SQLException {
    try (Connection connection = driver.connect(lake)) {
      execute(connection, "BEGIN", "INSERT INTO t VALUES (1, 'dropped')", "ROLLBACK");
      execute(
          connection,
          "BEGIN",
          "INSERT INTO t VALUES (2, 'kept')",
          "INSERT INTO t VALUES (2, 'kept')");
      assertThat(query(connection, "SELECT id FROM t")).containsExactly("2", "2");
      assertThat(lake.inspector().snapshots("t")).isEmpty();
      execute(connection, "COMMIT");
    }
    assertThat(lake.rows("t")).containsExactly("2|kept", "2|kept");
    lake.assertInvariants();
  }

  @ParameterizedTest
  @EnumSource
  void aLostConnectionRollsItsTransactionBack(JdbcDriver driver) throws Exception {
    try (Relay relay = new Relay(lake.worker().sqlPort())) {
      Connection connection = driver.connect(relay.address(), Lake.OWNER, lake.token());
      execute(connection, "BEGIN", "INSERT INTO t VALUES (1, 'lost')");
      assertThat(entry("TRANSACTION").outcome()).isEqualTo(Outcome.OPEN);

      relay.cut();

      assertThat(errorOf(connection, "COMMIT").getSQLState()).isEqualTo("08S01");
      await().atMost(PATIENCE).until(() -> lake.inspector().runningWrites().isEmpty());
    }
    assertThat(entry("TRANSACTION").outcome()).isEqualTo(Outcome.ABORTED);
    assertThat(lake.rows("t")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void onlyATokenThatMayActAsUsersTakesTheUserName(JdbcDriver driver) throws SQLException {
    String address = lake.worker().sqlAddress();
    lake.client().access().grant(new Tenancy.Grant("ana", null, "editor", "main.default.t"));
    try (Connection ana = driver.connect(address, "ana", lake.token());
        Connection rita = driver.connect(address, Lake.OWNER, lake.token("rita", "reader"))) {
      execute(ana, "INSERT INTO t VALUES (1, current_user())");
      assertThat(errorOf(ana, "DROP TABLE t").getSQLState()).isEqualTo("42501");
      assertThat(errorOf(rita, "DELETE FROM t").getSQLState()).isEqualTo("42501");
    }
    assertThat(lake.rows("t")).containsExactly("1|ana");
    assertThat(entry("INSERT").principal()).isEqualTo("ana");

    assertThatThrownBy(() -> driver.connect(address, Lake.OWNER, "not-a-token").close())
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("token")
        .hasMessageNotContaining("not-a-token");
  }

  private static SQLException errorOf(Connection connection, String sql) {
    SQLException error = catchThrowableOfType(SQLException.class, () -> execute(connection, sql));
    assertThat((Throwable) error).as("The error of " + sql).isNotNull();
    return error;
  }

  private Entry entry(String verb) {
    return lake.inspector().entries().stream()
        .filter(entry -> entry.verb().startsWith(verb))
        .findFirst()
        .orElseThrow();
  }
}
