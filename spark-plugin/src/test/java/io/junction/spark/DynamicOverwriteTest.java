package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.rows.RowSearch.Counts;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DynamicOverwriteTest {
  private final LocalSpark spark = new LocalSpark();

  @BeforeEach
  void overwriteDynamically() {
    spark.session.conf().set("spark.sql.sources.partitionOverwriteMode", "DYNAMIC");
  }

  @Test
  void onlyThePartitionsThatGetRowsAreReplacedAndCounted() {
    spark.runAll(
        """
        CREATE TABLE t (p DOUBLE, n INT) PARTITIONED BY (p) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read');
        INSERT INTO t VALUES (1, 1), (1, 2), (1, 3), (2, 4), (NULL, 5), (double('NaN'), 6);
        DELETE FROM t WHERE n = 2""");

    assertThat(spark.write("t", "INSERT OVERWRITE t VALUES (1, 7), (NULL, 8), (double('NaN'), 9)"))
        .isEqualTo(new Counts(3, 0, 4));
    assertThat(spark.query("TABLE t"))
        .containsExactlyInAnyOrder("1.0|7", "2.0|4", "null|8", "NaN|9");

    long head = spark.table("t").currentSnapshot().snapshotId();
    spark.run("INSERT OVERWRITE t SELECT * FROM t WHERE n < 0");
    assertThat(spark.table("t").currentSnapshot().snapshotId()).isEqualTo(head);
  }

  @Test
  void otherOverwritesMeanWhatTheySay() {
    spark.runAll(
        """
        CREATE TABLE t (p INT, n INT) PARTITIONED BY (p); INSERT OVERWRITE t VALUES (1, 1), (2, 2);
        INSERT INTO t REPLACE WHERE p = 1 VALUES (3, 3)""");
    assertThat(spark.query("TABLE t")).containsExactlyInAnyOrder("2|2", "3|3");

    spark.run("CREATE OR REPLACE TABLE t PARTITIONED BY (p) AS SELECT 4 AS p, 4 AS n");
    assertThat(spark.query("TABLE t")).containsExactly("4|4");
  }

  @Test
  void rowsOfAnEarlierPartitioningAreNeverLeftBehind() {
    spark.runAll("CREATE TABLE t AS SELECT 1 AS p, 1 AS n; ALTER TABLE t ADD PARTITION FIELD p");
    assertThatThrownBy(() -> spark.run("INSERT OVERWRITE t VALUES (1, 2)"))
        .hasMessageContaining("earlier partitioning");
    assertThat(spark.query("TABLE t")).containsExactly("1|1");

    spark.runAll("INSERT INTO t VALUES (2, 2); ALTER TABLE t DROP PARTITION FIELD p");
    assertThat(spark.write("t", "INSERT OVERWRITE t VALUES (3, 3)")).isEqualTo(new Counts(1, 0, 2));
    assertThat(spark.query("TABLE t")).containsExactly("3|3");
  }
}
