package io.junction.writes;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.junction.local.faults.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of write, judged by reading its table past Junction. */
@SystemTest
@SideBySide
class VerbsIT {
  Lake lake;

  @Test
  void eachVerbLandsOnceAndIsSigned() {
    Statement create = lake.ok("CREATE TABLE t (id INT, s STRING)");
    assertThat(create.outcome()).isEqualTo(Outcome.COMMITTED);
    assertThat(lake.inspector().table("t").properties())
        .containsEntry("carbon.operation-id", create.id().toString());

    write("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')", "INSERT", "1|a", "2|b", "3|c");
    write("UPDATE t SET s = 'B' WHERE id = 2", "UPDATE", "1|a", "2|B", "3|c");
    write("DELETE FROM t WHERE id = 3", "DELETE", "1|a", "2|B");
    write(
        "MERGE INTO t USING (SELECT * FROM VALUES (1, 'x'), (4, 'd') v(id, s)) v ON t.id = v.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        "MERGE",
        "1|x",
        "2|B",
        "4|d");
    write("INSERT OVERWRITE t VALUES (9, 'z')", "INSERT OVERWRITE", "9|z");
    lake.ok("CREATE TABLE copy AS SELECT * FROM t");
    write("TRUNCATE TABLE t", "TRUNCATE");

    assertThat(lake.rows("copy")).containsExactly("9|z");
    assertThat(lake.query("SELECT * FROM copy")).containsExactly("9|z");
    lake.assertInvariants();
  }

  @Test
  void parametersAreValuesAndNeverSql() {
    lake.ok("CREATE TABLE t (id INT, s STRING)");
    String hostile = "x'); DROP TABLE t; -- \\' ${env:HOME} :id ?";

    lake.client()
        .run(
            StatementRequest.of("INSERT INTO t VALUES (:id, :s)")
                .withParameters(Map.of("id", 1, "s", hostile)),
            null);
    lake.client()
        .run(
            StatementRequest.of("INSERT INTO t VALUES (?, ?), (?, ?), (?, ?)")
                .withParameters(Arrays.asList(2, "b", 3, null, 4, "d")),
            null);

    assertThat(lake.rows("t")).containsExactlyInAnyOrder("1|" + hostile, "2|b", "3|NULL", "4|d");
  }

  @Test
  void aWholeFileDeleteIsSigned() {
    lake.ok(
        "CREATE TABLE t (id INT, day STRING) PARTITIONED BY (day)",
        "INSERT INTO t VALUES (1, 'mon'), (2, 'tue')");

    write("DELETE FROM t WHERE day = 'mon'", "DELETE", "2|tue");

    Snapshot snapshot = lake.inspector().table("t").currentSnapshot();
    assertThat(snapshot.operation()).isEqualTo("delete");
    assertThat(snapshot.summary())
        .containsEntry("deleted-data-files", "1")
        .doesNotContainKey("added-data-files");
  }

  @Test
  void aDeleteKeepsTheRowsThatAreNull() {
    lake.ok(
        "CREATE TABLE t (id INT, s STRING)",
        "INSERT INTO t VALUES (1, 'a')",
        "INSERT INTO t VALUES (2, 'b')",
        "INSERT INTO t VALUES (3, NULL)");

    write("DELETE FROM t WHERE s <> 'a'", "DELETE", "1|a", "3|NULL");
  }

  @Test
  void anUpdateWithASubqueryKeepsTheRowCountAndOneThatWouldNotIsStopped() {
    lake.ok("CREATE TABLE t AS SELECT id, 0 AS v FROM range(0, 24, 1, 12)");
    String update =
        "UPDATE t SET v = v + 1 WHERE EXISTS (SELECT 1 FROM range(6) r WHERE r.id * 4 = t.id)";
    lake.ok(update);

    // The fault is rare in Spark, so the commit is held and sent on with the counts that it gives.
    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement doubling = lake.start(update);
    Request commit = held.awaitFired();
    new Outside(lake.worker().face(), null)
        .post(
            commit.path(),
            commit
                .body()
                .replace("\"junction.deleted-records\":\"0", "\"junction.deleted-records\":\"-1"),
            "Authorization",
            commit.authorization());
    held.release();

    assertThat(lake.await(doubling).error().message()).contains("would have lost or doubled rows");
    assertThat(lake.rows("t", "count(*), sum(v)")).containsExactly("24|6");
  }

  @Test
  void aWriteThatSendsNoCommitIsANoOp() {
    lake.ok("CREATE TABLE t AS SELECT 1 AS id");

    for (String sql :
        List.of("DELETE FROM t WHERE 1 = 0", "CREATE TABLE IF NOT EXISTS t AS SELECT 2 AS id")) {
      Statement statement = lake.ok(sql);
      assertThat(statement.outcome()).isEqualTo(Outcome.NO_OP);
      assertThat(statement.proof().kind()).isEqualTo(Proof.Kind.FENCE);
    }
    assertThat(lake.inspector().snapshots("t")).hasSize(1);
    assertThat(lake.rows("t")).containsExactly("1");
  }

  /** The face shows an append less than its table has, to spare Spark work. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void appendsKeepTheTablesHistoryAndPropertiesAndStillMergeItsManifests(boolean inWorker) {
    lake.setWritesInWorker(inWorker);
    lake.ok("CREATE TABLE t (id INT) TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '5')");
    Map<String, String> properties = lake.inspector().table("t").properties();

    List<Integer> manifests = new ArrayList<>();
    for (int id = 0; id < 12; id++) {
      lake.ok("INSERT INTO t VALUES (" + id + ")");
      Table table = lake.inspector().table("t");
      manifests.add(table.currentSnapshot().allManifests(table.io()).size());
    }

    assertThat(manifests).startsWith(1, 2, 3, 4).allMatch(count -> count < 5);
    assertThat(lake.inspector().table("t").properties()).isEqualTo(properties);
    assertThat(lake.inspector().snapshots("t")).hasSize(12);
    assertThat(lake.rows("t")).hasSize(12);
  }

  @Test
  void aCreateAsSelectMergesManifestsLaterUnlessItSaysOtherwise() {
    String merging = "commit.manifest-merge.enabled";
    lake.ok(
        "CREATE TABLE usual AS SELECT 1 id",
        "CREATE TABLE own TBLPROPERTIES ('" + merging + "' = 'false') AS SELECT 1 id");

    assertThat(lake.inspector().table("usual").properties()).doesNotContainKey(merging);
    assertThat(lake.inspector().table("own").properties()).containsEntry(merging, "false");
  }

  @Test
  void aStatementThatSparkRejectsFailsOnceWithItsReason() {
    lake.ok("CREATE TABLE t (id INT)");

    Statement analysis = lake.sql("UPDATE t SET nope = 1");
    Statement runtime = lake.sql("INSERT INTO t SELECT CAST(1 DIV id AS INT) FROM range(2)");

    assertThat(analysis.error().sqlstate()).isEqualTo("42703");
    assertThat(analysis.error().message()).contains("`nope`").doesNotContain("RelationV2");
    assertThat(runtime.error().sqlstate()).isEqualTo("22012");
    assertThat(runtime.error().message()).contains("Division by zero").doesNotContain("\tat ");
    assertThat(List.of(analysis, runtime))
        .allSatisfy(
            statement -> {
              assertThat(statement.state()).isEqualTo(State.FAILED);
              assertThat(statement.outcome()).isEqualTo(Outcome.ABORTED);
              assertThat(statement.error().code()).isEqualTo(ErrorCode.SQL_ERROR);
              assertThat(statement.proof().kind()).isEqualTo(Proof.Kind.FENCE);
              assertThat(statement.attempts()).isEqualTo(1);
            });
    assertThat(lake.rows("t")).isEmpty();
  }

  @Test
  void anErrorOfFiveMegabytesIsShortened() {
    lake.ok("CREATE TABLE t (s STRING)");

    Statement statement =
        lake.sql(
            "INSERT INTO t SELECT CAST(raise_error(repeat('x', 5000000 + CAST(id AS INT))) AS STRING) FROM range(1)");

    assertThat(statement.state()).isEqualTo(State.FAILED);
    assertThat(statement.attempts()).isEqualTo(1);
    assertThat(statement.error().message())
        .contains("xxxx")
        .endsWith("…")
        .hasSizeLessThanOrEqualTo(2000);
  }

  @Test
  void aFailedCreateAsSelectLeavesNoDatasetTableOrFile() {
    Fault staged = lake.faceFaults().once(Match.create(), FaultAction.observe());

    // One task, so that none is still writing afterwards. RatifyIT covers a task that is.
    Statement failed =
        lake.sql("CREATE TABLE t AS SELECT 1 DIV (7 - id) AS n FROM range(0, 8, 1, 1)");

    assertThat(staged.timesFired()).isEqualTo(1);
    assertThat(failed.outcome()).isEqualTo(Outcome.ABORTED);
    assertThat(lake.inspector().datasets()).isEmpty();
    assertThat(lake.inspector().upstreamTables()).isEmpty();
    assertThat(lake.inspector().files()).isEmpty();
    assertThat(lake.inspector().directory()).isEmptyDirectory();
    lake.ok("CREATE TABLE t AS SELECT 1 AS n");
    assertThat(lake.rows("t")).containsExactly("1");
  }

  private void write(String sql, String verb, String... rowsAfter) {
    int before = lake.inspector().snapshots("t").size();

    Statement statement = lake.ok(sql);

    assertThat(lake.rows("t")).containsExactlyInAnyOrder(rowsAfter);
    assertThat(lake.inspector().snapshots("t")).hasSize(before + 1);
    Snapshot snapshot = lake.inspector().table("t").currentSnapshot();
    assertThat(snapshot.summary())
        .containsEntry("carbon.operation-id", statement.id().toString())
        .containsEntry("carbon.principal", Lake.OWNER);
    assertThat(statement.snapshotId()).isEqualTo(snapshot.snapshotId());
    assertThat(statement.verb()).isEqualTo(verb);
    assertThat(statement.table()).isEqualTo("main.default.t");
    assertThat(statement.proof().kind()).isEqualTo(Proof.Kind.CATALOG);
  }
}
