package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.client.HistoryFilter;
import io.junction.contract.ErrorCode;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.client.schedules.ScheduleClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

@SideBySide
class UndropIT extends Governed {

  @Test
  void aDroppedTableComesBackWithItsRowsAndGrants() {
    runs("CREATE SCHEMA s", "CREATE TABLE s.t AS SELECT 1 id");
    grant("bo", "TABLE_READ_DATA", "main.s.t");
    grant("di", "TABLE_DROP", "main.s.t");
    runs("DROP TABLE s.t", "CREATE TABLE s.t (other INT)");
    refused(ErrorCode.CONFLICT, "name in use", () -> lake.client().undrop("s.t"))
        .contains("Rename");
    runs("ALTER TABLE s.t RENAME TO default.newer", "DROP SCHEMA s");
    refused(ErrorCode.NOT_AUTHORIZED, "no schema", () -> as("di").undrop("s.t"))
        .contains("TABLE_CREATE on main.");
    runs("CREATE SCHEMA s");
    refused(ErrorCode.NOT_AUTHORIZED, "a reader", () -> as("bo").undrop("s.t"))
        .contains("TABLE_DROP");
    refused(ErrorCode.NOT_AUTHORIZED, "its own grants alone", () -> as("di").undrop("s.t"))
        .contains("TABLE_CREATE");
    refused(ErrorCode.UNRESOLVED_TABLE, "a stranger", () -> as("cy").undrop("s.t"));

    Outside.Exit cli = lake.outside().cli("undrop", "S.T", "--key", "k");
    soft.assertThat(cli.out()).as(cli.err()).contains("UNDROP TABLE committed");
    soft.assertThat(lake.client().run(StatementRequest.undrop("S.T"), "k").replayed()).isTrue();
    answer(as("bo"), "SELECT * FROM s.t").containsExactly("1");
    lake.assertInvariants();
  }

  @Test
  void anUndropThatNamesItsDropTakesThatTableAndNoOther() {
    Statement created = lake.ok("CREATE TABLE t AS SELECT 1 id");
    Statement older = lake.ok("DROP TABLE t");
    runs("CREATE TABLE t (id INT)", "DROP TABLE t");
    refused(ErrorCode.UNRESOLVED_TABLE, "no DROP", () -> lake.client().undrop("t", created.id()));
    refused(
        ErrorCode.UNRESOLVED_TABLE, "another name", () -> lake.client().undrop("u", older.id()));
    refused(ErrorCode.UNRESOLVED_TABLE, "a stranger", () -> as("cy").undrop("t", older.id()));

    Outside.Exit cli = lake.outside().cli("undrop", "t", "--dropped-by", older.id().toString());
    soft.assertThat(cli.out()).as(cli.err()).contains("UNDROP TABLE committed");
    stored("t").containsExactly("1");
    refused(ErrorCode.UNRESOLVED_TABLE, "back already", () -> lake.client().undrop("t", older.id()))
        .contains("back already");
    lake.assertInvariants();
  }

  @Test
  void thePurgeTakesOnlyWhatIsPastItsRetention() throws SQLException {
    runs(
        "CREATE TABLE old AS SELECT 1 id",
        "CREATE TABLE recent AS SELECT 2 id",
        "CREATE TABLE adopted AS SELECT 3 id");
    String old = lake.upstreamName("old");
    String adopted = lake.inspector().sparkName("adopted");
    runs("DROP TABLE old", "DROP TABLE recent", "DROP TABLE adopted");
    try (Connection db = lake.jdbc();
        PreparedStatement age =
            db.prepareStatement(
                """
                UPDATE junction.datasets SET adopted = name = 'adopted',
                  dropped_at = now() - CASE name WHEN 'recent' THEN interval '167 hours' ELSE interval '169 hours' END
                WHERE upstream_namespace = ARRAY[?]::text[]
                """)) {
      age.setString(1, lake.inspector().upstreamNamespace());
      assertThat(age.executeUpdate()).isEqualTo(3);
    }

    ScheduleClient.newInstance(lake.temporal().getWorkflowServiceStubs())
        .getHandle("junction-purge")
        .trigger(ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL);
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> lake.inspector().datasets().size() == 1);

    soft.assertThat(lake.inspector().files()).noneMatch(file -> file.startsWith(old));
    soft.assertThat(lake.inspector().upstreamTables())
        .hasSize(2)
        .noneMatch(table -> table.name().equals(old));
    soft.assertThat(lake.lab().spark().rows("SELECT * FROM " + adopted)).containsExactly("3");
    soft.assertThat(lake.client().history(HistoryFilter.ALL.withTable("old")).map(Statement::verb))
        .startsWith("PURGE TABLE", "DROP TABLE");
    refused(ErrorCode.UNRESOLVED_TABLE, "purged", () -> lake.client().undrop("old"))
        .contains("purged");
    succeeded(lake.client(), StatementRequest.undrop("recent"));
    stored("recent").containsExactly("2");
    // The census of a later test must not find it.
    lake.lab().spark().sql("DROP TABLE " + adopted);
  }
}
