package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MultiInsertTest {
  private final LocalSpark spark = new LocalSpark();

  @Test
  void eachBranchReadsTheSourceAsItWasAndCountsItsOwnRows() {
    spark.runAll(
        """
        CREATE TABLE s AS SELECT id, id % 2 AS p FROM range(4);
        CREATE TABLE whole PARTITIONED BY (p) AS SELECT * FROM s;
        CREATE TABLE mixed AS SELECT /*+ COALESCE(1) */ * FROM s;
        CREATE TABLE sums (n BIGINT, name STRING);
        WITH c AS (SELECT * FROM s) FROM c
          INSERT OVERWRITE s SELECT id + 100, p WHERE id = 0
          INSERT OVERWRITE whole PARTITION (p = 1) SELECT id + 10 WHERE id = 3
          INSERT INTO mixed REPLACE WHERE id < 2 SELECT id + 20, p WHERE id = 2
          INSERT INTO sums SELECT sum(id) + (SELECT count(id + 1) FROM s), current_user()""");

    assertThat(spark.query("SELECT id FROM s")).containsExactly("100");
    assertThat(spark.query("SELECT id FROM whole")).containsExactlyInAnyOrder("0", "2", "13");
    assertThat(spark.query("SELECT id FROM mixed")).containsExactlyInAnyOrder("2", "3", "22");
    assertThat(spark.query("SELECT * FROM sums")).containsExactly("10|ana");
    assertThat(List.of("s", "whole", "mixed", "sums"))
        .map(this::insertedAndDeleted)
        .containsExactly("1 4", "1 2", "1 2", "1 0");
    assertThat(spark.table("whole").snapshots()).hasSize(2);
  }

  @Test
  void anEmptySourceStaysEmptyForLaterBranches() {
    spark.runAll(
        """
        CREATE TABLE s (n BIGINT); CREATE TABLE t (n BIGINT);
        FROM s INSERT INTO s SELECT count(*) INSERT INTO t SELECT n""");

    assertThat(spark.query("SELECT n FROM s")).containsExactly("0");
    assertThat(spark.query("SELECT n FROM t")).isEmpty();
  }

  private String insertedAndDeleted(String table) {
    Map<String, String> summary = spark.table(table).currentSnapshot().summary();
    return summary.get("junction.inserted-records") + " " + summary.get("junction.deleted-records");
  }
}
