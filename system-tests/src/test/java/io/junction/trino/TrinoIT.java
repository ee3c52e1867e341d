package io.junction.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.EraseRequest;
import io.junction.contract.Statement;
import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.local.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Trino on the face. Only the profile {@code trino} runs it. */
@SystemTest
class TrinoIT {
  private Lake lake;
  private TrinoServer trino;

  /** One test, since a Trino takes long to start and knows one workspace. */
  @Test
  void trinoWorksWithTablesThatJunctionGoverns(@TempDir Path directory) throws Exception {
    trino = new TrinoServer(directory);
    trino.addCatalog("owner", lake.worker().face(), "main/Trino", lake.token());
    trino.addCatalog("writer", lake.worker().face(), "main", lake.token("wes", "reader"));
    lake.client().access().grant(new Tenancy.Grant("wes", "TABLE_WRITE_DATA", null, "*"));
    Child server = lake.stack().add("trino", trino);
    try {
      server.launch();
      lake.ok("CREATE TABLE people AS SELECT 1 AS id");
      server.start();
      // The node announces its catalogs a moment after it has started.
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertAll(() -> run("SELECT * FROM people")));
      assertAll(
          this::createsAndChangesRows,
          this::replaces,
          this::dropsAndJunctionUndrops,
          this::cannotChooseALocation,
          // These want every snapshot that has landed, so they come before the erasure.
          lake::assertInvariants,
          this::savesStatisticsThatAnErasureDeletes);
    } finally {
      server.kill();
    }
  }

  private void createsAndChangesRows() {
    run("CREATE TABLE t (id int, day varchar) WITH (partitioning = ARRAY['day'])");
    entered("t", "CREATE TABLE", AffectedRows.NONE);
    run("INSERT INTO t VALUES (1, 'mon'), (2, 'mon'), (3, 'tue'), (4, 'tue'), (5, 'tue')");
    entered("t", "INSERT", new AffectedRows(5, 0, 0));
    run("DELETE FROM t WHERE id = 3");
    entered("t", "DELETE", new AffectedRows(0, 0, 1));
    run("DELETE FROM t WHERE day = 'tue'");
    entered("t", "DELETE", new AffectedRows(0, 0, 2));
    run("UPDATE t SET id = 20 WHERE id = 2");
    Statement update = entered("t", "MERGE", new AffectedRows(1, 0, 1));
    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|mon", "20|mon");

    lake.client().undo(update.id()).orThrow();

    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|mon", "2|mon");
    assertThat(run("SELECT * FROM t")).containsExactlyInAnyOrder("1|mon", "2|mon");
  }

  private void replaces() {
    run("CREATE OR REPLACE TABLE r AS SELECT * FROM (VALUES 1, 2) v (id)");
    entered("r", "CREATE TABLE", new AffectedRows(2, 0, 0));
    String location = lake.inspector().table("r").location();

    run("CREATE OR REPLACE TABLE r AS SELECT 'new' AS note, sum(id) AS total FROM r");

    Statement replace = entered("r", "REPLACE TABLE", new AffectedRows(1, 0, 2));
    assertThat(lake.rows("r")).containsExactly("new|3");
    assertThat(lake.inspector().table("r").location()).isEqualTo(location);
    assertThat(lake.inspector().table("r").properties()).doesNotContainKey("write.data.path");
    lake.client().undo(replace.id()).orThrow();
    assertThat(lake.rows("r")).containsExactlyInAnyOrder("1", "2");
    run("CREATE OR REPLACE TABLE r (id int)");
    assertThat(lake.rows("r")).isEmpty();
  }

  private void dropsAndJunctionUndrops() {
    run("CREATE SCHEMA s");
    run("CREATE TABLE s.d AS SELECT 7 AS id");

    run("DROP TABLE s.d");

    assertThat(lake.client().history(HistoryFilter.ALL).findFirst().orElseThrow())
        .extracting(Statement::verb, Statement::engine)
        .containsExactly("DROP TABLE", "Trino");
    assertThat(run("SHOW TABLES IN s")).isEmpty();
    lake.client().undrop("s.d").orThrow();
    assertThat(lake.query("SELECT * FROM s.d")).containsExactly("7");
  }

  private void savesStatisticsThatAnErasureDeletes() {
    run("ANALYZE people");
    trino.run("writer", "INSERT INTO people VALUES 2, 3");

    assertThat(lake.client().history(HistoryFilter.ALL.withPrincipal("wes")))
        .map(entry -> entry.verb() + " " + entry.engine() + " " + entry.outcome().code())
        .containsExactly("ANALYZE Trino committed", "INSERT Trino committed");
    assertThat(run("SHOW STATS FOR people"))
        .anyMatch(row -> row.matches("id\\|[^|]*\\|3\\.0\\|.*"));
    Table table = lake.inspector().table("people");
    List<String> files = table.statisticsFiles().stream().map(StatisticsFile::path).toList();
    assertThat(files).hasSize(2);

    lake.client().tables().erase(EraseRequest.of("people", "id = 2").applied(), null).orThrow();

    assertThat(lake.rows("people")).containsExactlyInAnyOrder("1", "3");
    assertThat(files).noneMatch(file -> table.io().newInputFile(file).exists());
    assertThat(run("SELECT * FROM people")).containsExactlyInAnyOrder("1", "3");
  }

  private void cannotChooseALocation() {
    Path elsewhere = lake.inspector().directory().resolve("elsewhere");

    assertThatThrownBy(
            () -> run("CREATE TABLE e WITH (location = 'file:" + elsewhere + "') AS SELECT 1 id"))
        .hasMessageContaining("location cannot be chosen");
    assertThat(elsewhere).doesNotExist();
  }

  private List<String> run(String sql) {
    return trino.run("owner", sql);
  }

  /** The table's last entry, apart from the statistics that follow a write. */
  private Statement entered(String table, String verb, AffectedRows rows) {
    Statement last =
        lake.client()
            .history(HistoryFilter.ALL.withTable(table))
            .filter(entry -> !entry.verb().equals("ANALYZE"))
            .findFirst()
            .orElseThrow();
    assertThat(last)
        .extracting(Statement::verb, Statement::engine, Statement::affectedRows)
        .containsExactly(verb, "Trino", rows);
    return last;
  }
}
