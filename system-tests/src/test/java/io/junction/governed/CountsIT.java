package io.junction.governed;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Exact counts, dry runs and the cap. {@link RightRowsIT} checks the counts of random changes. */
@SideBySide
class CountsIT extends Governed {
  static final String MERGE_ON_READ =
      "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read'";

  @Test
  void everyVerbCountsRowsAndNotTheFilesThatHoldThem() {
    counts(
        "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, int(id % 2) p, 0 v FROM range(10)",
        10, 0, 0);
    runs("CREATE TABLE picked AS SELECT id FROM range(3)");
    Fault loads = lake.faceFaults().always(Match.load("picked"), FaultAction.observe());
    counts(
        "WITH c AS (SELECT id FROM picked) UPDATE t x SET v = 1 WHERE x.id IN (SELECT id FROM c)",
        0,
        3,
        0);
    soft.assertThat(loads.timesFired()).as("a statement loads a table once").isEqualTo(1);
    counts("UPDATE t SET v = 2 WHERE id < 2 AND current_date() > DATE '2000-01-01'", 0, 2, 0);
    counts(
        "MERGE INTO t USING (SELECT id FROM range(8, 12)) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, p, v) VALUES (s.id, 0, 0)",
        2,
        0,
        0);

    counts(
        "MERGE INTO t USING (SELECT id FROM range(10, 13)) s ON t.id = s.id WHEN MATCHED AND s.id = 10 THEN DELETE WHEN MATCHED THEN UPDATE SET v = 3 WHEN NOT MATCHED THEN INSERT (id, p, v) VALUES (s.id, 0, 0)",
        1,
        1,
        1);
    counts("INSERT OVERWRITE t PARTITION (p = 1) VALUES (1, 0)", 1, 0, 5);
    counts("TRUNCATE TABLE t", 0, 0, 8);
    // A sorted table is written by range, for which Spark reads its input twice.
    runs("ALTER TABLE picked WRITE ORDERED BY id");
    counts(
        "MERGE INTO picked USING (SELECT 0 id) s ON picked.id = s.id WHEN MATCHED THEN DELETE",
        0,
        0,
        1);
    lake.assertInvariants();
  }

  @Test
  void rowsThatWereDeletedEarlierAreNotCountedAgain() {
    runs(
        "CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ("
            + MERGE_ON_READ
            + ") AS SELECT id, int(id % 3) p FROM range(0, 15, 1, 1)");
    counts("DELETE FROM t WHERE id < 3", 0, 0, 3);
    counts("DELETE FROM t WHERE id < 6", 0, 0, 3);
    counts("UPDATE t SET id = -id WHERE id < 9 AND now() IS NOT NULL", 0, 3, 0);
    counts("DELETE FROM t WHERE p = 0", 0, 0, 3);
    counts("INSERT OVERWRITE t PARTITION (p = 1) VALUES (1)", 1, 0, 3);

    // Another engine appends before the commit, and TRUNCATE removes its row too.
    Fault commit = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement truncate = lake.start("TRUNCATE TABLE t");
    commit.awaitFired();

    lake.lab().spark().sql("INSERT INTO " + lake.inspector().sparkName("t") + " VALUES (99, 2)");
    commit.release();
    soft.assertThat(lake.await(truncate).affectedRows()).isEqualTo(new AffectedRows(0, 0, 5));
    stored("t").isEmpty();
  }

  @Test
  void anUpdateIsCountedWhereStatisticsAndClocksWouldMislead() {
    runs(
        """
        CREATE TABLE zeros TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '65536')
        AS SELECT id, uuid() AS pad, if(id < 29999, 0D * -1, 1D) AS d FROM range(0, 30000, 1, 1)""",
        "CREATE TABLE times AS SELECT now() + id * INTERVAL 1 MILLISECOND AS ts, 0 AS mark FROM range(60000)");
    Statement capped =
        lake.client()
            .run(
                StatementRequest.of("UPDATE zeros SET id = -1 WHERE d >= 0")
                    .withMaxAffectedRows(20_000L),
                null);
    soft.assertThat(String.valueOf(capped.error())).contains("TOO_MANY_ROWS", "30000 rows");
    soft.assertThat(lake.rows("zeros", "min(id)")).containsExactly("0");

    Statement update =
        succeeded(
            lake.client(),
            StatementRequest.of("UPDATE times SET mark = 1 WHERE ts < :cutoff")
                .withParameters(Map.of("cutoff", "now")));
    soft.assertThat(update.affectedRows())
        .isEqualTo(new AffectedRows(0, Long.parseLong(lake.rows("times", "sum(mark)").get(0)), 0));
    counts(
        "MERGE INTO zeros USING (SELECT 7 k FROM range(2)) ON id = k WHEN MATCHED THEN DELETE",
        0,
        0,
        1);
  }

  @Test
  void aDryRunCountsAndLeavesNothing() {
    runs("CREATE TABLE t PARTITIONED BY (p) AS SELECT id, int(id % 2) p FROM range(10)");
    List<Object> before = world();
    Map<String, AffectedRows> cases =
        Map.of(
            "INSERT INTO t VALUES (10, 0)", new AffectedRows(1, 0, 0),
            "UPDATE t SET id = 0 WHERE id > 6", new AffectedRows(0, 3, 0),
            "DELETE FROM t WHERE p = 1", new AffectedRows(0, 0, 5),
            "DELETE FROM t WHERE 1 = 0", AffectedRows.NONE,
            "CREATE TABLE copy AS SELECT * FROM t", new AffectedRows(10, 0, 0));
    cases.forEach(
        (sql, rows) -> {
          Statement dry = lake.client().run(StatementRequest.of(sql).withDryRun(true), "one-key");
          soft.assertThat(dry)
              .as("%s: %s", sql, dry.error())
              .extracting(
                  Statement::state,
                  Statement::outcome,
                  Statement::dryRun,
                  Statement::affectedRows,
                  Statement::snapshotId,
                  Statement::key)
              .containsExactly(State.SUCCEEDED, Outcome.NO_OP, true, rows, null, null);
        });
    refused(
            ErrorCode.INVALID_REQUEST,
            "DROP",
            () -> lake.client().run(StatementRequest.of("DROP TABLE t").withDryRun(true), null))
        .contains("dry_run");

    soft.assertThat(world()).isEqualTo(before);
    soft.assertThat(lake.inspector().snapshots("t")).hasSize(1);
    soft.assertThat(lake.sql("DELETE FROM t WHERE p = 1", "one-key").outcome())
        .isEqualTo(Outcome.COMMITTED);
    lake.assertInvariants();
  }

  @Test
  void nothingLandsOverTheCap() {
    runs(
        "CREATE TABLE t AS SELECT id FROM range(10)",
        "CREATE VIEW lately AS SELECT id FROM range(5) WHERE now() IS NOT NULL");
    Outside.Exit set = lake.outside().cli("workspace", "set", "--max-affected-rows", "3");
    soft.assertThat(set.out()).contains("row cap");
    List<Object> before = world();

    Statement over = lake.sql("DELETE FROM t WHERE id < 4");
    soft.assertThat(over.error())
        .extracting(StatementError::code)
        .isEqualTo(ErrorCode.TOO_MANY_ROWS);
    soft.assertThat(over.affectedRows()).isEqualTo(new AffectedRows(0, 0, 4));
    fails("CREATE TABLE copy AS SELECT * FROM t").contains("TOO_MANY_ROWS", "10 rows");
    fails("UPDATE t SET id = 0 WHERE id IN (SELECT id FROM lately)")
        .contains("TOO_MANY_ROWS", "5 rows");
    Outside.Exit lower = lake.outside().cli("sql", "TRUNCATE TABLE t", "--max-affected-rows", "0");
    soft.assertThat(lower.status()).isEqualTo(1);
    soft.assertThat(lower.err()).contains("too-many-rows", "10 rows");
    refused(
        ErrorCode.INVALID_REQUEST,
        "-1",
        () ->
            lake.client()
                .run(StatementRequest.of("TRUNCATE TABLE t").withMaxAffectedRows(-1L), null));
    soft.assertThat(world()).isEqualTo(before);

    counts("DELETE FROM t WHERE id < 3", 0, 0, 3);
    succeeded(
        lake.client(), StatementRequest.of("DELETE FROM t WHERE id < 7").withMaxAffectedRows(4L));
    String path = "/v1/workspaces/" + lake.name();
    soft.assertThat(
            lake.outside().send("PATCH", path, "{}").json().path("max_affected_rows").asInt())
        .isEqualTo(3);
    soft.assertThat(
            lake.outside()
                .send("PATCH", path, "{\"max_affected_rows\": null}")
                .json()
                .path("max_affected_rows")
                .isNull())
        .isTrue();
    soft.assertThat(
            lake.ok("UPDATE t SET id = 0 WHERE id < 8 AND now() IS NOT NULL").affectedRows())
        .isEqualTo(new AffectedRows(0, 1, 0));
    stored("t").containsExactlyInAnyOrder("0", "8", "9");
    lake.assertInvariants();
  }

  private void counts(String sql, long inserted, long updated, long deleted) {
    Statement done = lake.sql(sql);
    soft.assertThat(done.affectedRows())
        .as("%s: %s", sql, done.error())
        .isEqualTo(new AffectedRows(inserted, updated, deleted));
  }
}
