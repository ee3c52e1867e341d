package io.junction.port;

import static io.junction.port.JdbcDriver.execute;
import static io.junction.port.JdbcDriver.query;
import static io.junction.port.JdbcDriver.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/** Where an answer of the SQL port could mislead: rows that are gone, and what is hidden. */
@SystemTest
@SideBySide
class PortAnswersIT {
  Lake lake;

  @Test
  void aResultThatIsGoneIsAnErrorAndNotAnEnd() throws SQLException {
    try (Connection connection = JdbcDriver.KYUUBI.connect(lake);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT id FROM range(1500)");
        Connection ledger = lake.jdbc();
        var expiry =
            ledger.prepareStatement(
                "DELETE FROM queries WHERE workspace_id = (SELECT id FROM workspaces WHERE name = ?)")) {
      assertThat(result.next()).isTrue();
      expiry.setString(1, lake.name());
      assertThat(expiry.executeUpdate()).isPositive();

      assertThatThrownBy(() -> rows(result)).hasMessageContaining("Results expire");
    }
  }

  @Test
  void aTransactionPagesItsQueriesAndListsItsOwnTables() throws SQLException {
    try (Connection connection = JdbcDriver.HIVE.connect(lake);
        Connection other = JdbcDriver.HIVE.connect(lake)) {
      execute(connection, "BEGIN", "CREATE TABLE staged AS SELECT id FROM range(2100)");

      assertThat(query(connection, "SELECT id FROM staged")).hasSize(2100).doesNotHaveDuplicates();
      assertThat(
              rows(connection.getMetaData().getColumns(null, null, "staged", null), "COLUMN_NAME"))
          .containsExactly("id");
      assertThat(rows(other.getMetaData().getTables(null, null, "%", null))).isEmpty();
      execute(connection, "ROLLBACK");
    }
  }

  @Test
  void onlyWhoWouldSeeASchemaIsToldThatItIsAbsent() throws SQLException {
    lake.ok("CREATE SCHEMA hr", "CREATE TABLE shown (id BIGINT NOT NULL)");
    lake.ok("ALTER TABLE shown SET IDENTIFIER FIELDS id");
    lake.client().access().grant(new Tenancy.Grant("ana", null, "reader", "main.default.shown"));
    try (Connection owner = JdbcDriver.KYUUBI.connect(lake);
        Connection ana =
            JdbcDriver.KYUUBI.connect(lake.worker().sqlAddress(), "ana", lake.token())) {
      assertThatThrownBy(() -> query(owner, "SHOW TABLES IN nowhere"))
          .hasMessageStartingWith("[SCHEMA_NOT_FOUND]");
      for (String schema : new String[] {"hr", "nowhere"}) {
        assertThatThrownBy(() -> query(ana, "SHOW TABLES IN " + schema))
            .hasMessageStartingWith("There is no schema main." + schema);
      }

      DatabaseMetaData metadata = ana.getMetaData();
      assertThat(
              rows(metadata.getPrimaryKeys("main", "default", "shown"), "COLUMN_NAME", "KEY_SEQ"))
          .containsExactly("id|1");
    }
  }

  @Test
  void aListingFollowsTheGrantsOfItsFetch() throws SQLException {
    lake.ok("CREATE TABLE t (id INT)", "CREATE VIEW v AS SELECT id FROM t");
    Tenancy.Grant listing = new Tenancy.Grant("ana", "TABLE_LIST", null, "main.default");
    lake.client().access().grant(listing);
    try (Connection ana =
        JdbcDriver.KYUUBI.connect(lake.worker().sqlAddress(), "ana", lake.token())) {
      DatabaseMetaData metadata = ana.getMetaData();
      assertThat(rows(metadata.getTables(null, null, "%", null), "TABLE_NAME"))
          .containsExactly("t", "v");
      assertThat(rows(metadata.getColumns(null, null, "%", "%"), "TABLE_NAME"))
          .containsExactly("t");

      ResultSet unread = metadata.getTables(null, null, "%", null);
      lake.client().access().revoke(listing);
      assertThat(rows(unread)).isEmpty();
    }
  }

  @Test
  void negativeZeroKeepsItsSign() throws SQLException {
    lake.ok("CREATE TABLE t AS SELECT double('-0.0') d, array(float('-0.0')) a");
    try (Connection connection = JdbcDriver.KYUUBI.connect(lake)) {
      assertThat(query(connection, "SELECT * FROM t")).containsExactly("-0.0|[-0.0]");
    }
    assertThat(lake.query("SELECT * FROM t")).containsExactly("-0.0|[-0.0]");
  }

  @Test
  void nestedValuesAreJsonInTheConnectionsTimeZone() throws SQLException {
    try (Connection connection = JdbcDriver.KYUUBI.connect(lake)) {
      execute(connection, "SET TIME ZONE 'Asia/Tokyo'");
      String sql =
          """
          SELECT named_struct('a: b', array(timestamp_seconds(0)), 'n', 1L, 'v', parse_json('[1]')),
            map(DATE'2026-01-31', 1.50), double('NaN'), make_interval(0, 1, 0, 2)""";

      assertThat(query(connection, sql))
          .containsExactly(
              "{\"a: b\":[\"1970-01-01 09:00:00\"],\"n\":1,\"v\":[1]}|{\"2026-01-31\":1.50}|NaN|P1M2D");
      assertThat(connection.getCatalog()).isEqualTo("main");
    }
  }
}
