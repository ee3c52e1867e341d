package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.rows.RowSearch.Counts;
import io.junction.spark.table.IcebergTable;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Test;

/** REPLACE TABLE and CREATE TABLE LIKE. */
class ReplaceTest {
  private final LocalSpark spark = new LocalSpark();

  @Test
  void aReplaceIsOneCountedOverwriteOfTheHead() {
    spark.runAll(
        """
        CREATE OR REPLACE TABLE t PARTITIONED BY (p) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read',
          'write.metadata.metrics.column.gone' = 'none') AS SELECT id, int(id % 2) AS p, 1 AS gone FROM range(6);
        DELETE FROM t WHERE id = 0""");
    Table before = spark.table("t");
    long head = before.currentSnapshot().snapshotId();

    String replace =
        "REPLACE TABLE t PARTITIONED BY (p) AS SELECT concat('p', p) AS p, id FROM t WHERE id > 3";
    assertThat(spark.write("t", replace)).isEqualTo(new Counts(2, 0, 5));

    Table after = spark.table("t");
    Snapshot snapshot = after.currentSnapshot();
    assertThat(snapshot.parentId()).isEqualTo(head);
    assertThat(snapshot.schemaId()).isEqualTo(after.schema().schemaId());
    assertThat(after.uuid()).isEqualTo(before.uuid());
    assertThat(after.schema().findField("id")).isEqualTo(before.schema().findField("id"));
    assertThat(after.properties())
        .containsKey("write.delete.mode")
        .doesNotContainKey("write.metadata.metrics.column.gone");
    assertThat(spark.query("SELECT * FROM t WHERE p = 'p1'")).containsExactly("p1|5");
    assertThat(spark.query("SELECT partition.p FROM db.t.files")).containsOnly("p0", "p1");
    assertThat(spark.query("SELECT id, gone FROM t VERSION AS OF " + head + " WHERE p = 0"))
        .containsExactlyInAnyOrder("2|1", "4|1");
    assertThat(spark.write("t", "DELETE FROM t WHERE id = 4")).isEqualTo(new Counts(0, 0, 1));
  }

  @Test
  void aReplaceWithoutAQueryEmptiesTheTableAndSetsItsOwnLengths() {
    spark.runAll("CREATE TABLE t (a VARCHAR(1), b STRING); INSERT INTO t VALUES ('a', 'bb')");

    String replace =
        "REPLACE TABLE t (c INT, b VARCHAR(1), a STRING) TBLPROPERTIES ('format-version' = '3')";
    assertThat(spark.write("t", replace)).isEqualTo(new Counts(0, 0, 1));

    spark.run("INSERT INTO t VALUES (1, 'b', 'long')");
    assertThat(spark.query("SELECT *, _row_id >= 0 FROM t")).containsExactly("1|b|long|true");
    assertThatThrownBy(() -> spark.run("INSERT INTO t VALUES (2, 'bb', 'a')"))
        .hasStackTraceContaining("EXCEED_LIMIT_LENGTH");
  }

  @Test
  void aReplaceMayReuseTheNamesOfPartitionFields() {
    spark.run("CREATE TABLE t PARTITIONED BY (bucket(2, id)) AS SELECT 1 AS id");
    spark.run("REPLACE TABLE t PARTITIONED BY (bucket(4, id)) AS SELECT id + 1 AS id FROM t");
    assertThat(spark.query("SELECT count(partition.id_bucket) FROM db.t.files")).containsOnly("1");
    spark.run("REPLACE TABLE t AS SELECT id, 'x' AS id_bucket FROM t");
    spark.run("REPLACE TABLE t AS SELECT * FROM t");
    assertThat(spark.query("SELECT * FROM t")).containsExactly("2|x");
    assertThat(spark.table("t").schemas()).hasSize(3);
  }

  @Test
  void aReplaceThatFailsChangesNothing() {
    spark.run("CREATE TABLE t AS SELECT 0 AS id");
    assertThatThrownBy(() -> spark.run("REPLACE TABLE t AS SELECT 1 / id AS other FROM t"))
        .hasStackTraceContaining("DIVIDE_BY_ZERO");
    assertThatThrownBy(() -> spark.run("REPLACE TABLE t (s STRING COLLATE UTF8_LCASE)"))
        .hasStackTraceContaining("Iceberg cannot keep");
    assertThat(spark.query("SELECT id FROM t")).containsExactly("0");
  }

  @Test
  void anAppendOutlastsANewColumnButNotAReplace() {
    spark.run("CREATE TABLE t (id INT)");
    AppendFiles beforeAlter = new IcebergTable(spark.table("t")).newAppend();
    AppendFiles beforeReplace = new IcebergTable(spark.table("t")).newAppend();

    spark.run("ALTER TABLE t ADD COLUMN note STRING");
    beforeAlter.commit();
    spark.run("REPLACE TABLE t (id STRING)");

    assertThatThrownBy(beforeReplace::commit).hasCauseInstanceOf(CommitFailedException.class);
    assertThat(spark.table("t").snapshots()).hasSize(2);
  }

  @Test
  void likeCopiesTheDefinitionAndNoRows() {
    spark.session.conf().set("spark.junction.refused-properties", "carbon\\..*");
    spark.runAll(
        """
        CREATE TABLE s (gone INT, id BIGINT NOT NULL COMMENT 'key', v VARCHAR(2)) COMMENT 'all'
          PARTITIONED BY (bucket(4, id)) TBLPROPERTIES ('format-version' = '3', team = 'a',
          size = 's', 'carbon.principal' = 'bob', 'my.password' = 'x');
        ALTER TABLE s DROP COLUMN gone; ALTER TABLE s WRITE ORDERED BY v DESC;
        INSERT INTO s VALUES (1, 'a');
        CREATE TABLE t OPTIONS ('junction.like' = 'db.`s`') TBLPROPERTIES (team = 'b');
        CREATE VIEW v AS SELECT * FROM s""");

    assertThat(spark.query("DESCRIBE t")).isEqualTo(spark.query("DESCRIBE s"));
    assertThat(spark.query("SELECT * FROM t")).isEmpty();
    assertThat(spark.query("SHOW TBLPROPERTIES t"))
        .contains("team|b", "size|s", "format-version|3", "sort-order|v DESC NULLS LAST")
        .noneMatch(property -> property.matches(".*(carbon|password|junction).*"));
    assertThat(spark.table("t").properties()).containsEntry("comment", "all");
    assertThatThrownBy(() -> spark.run("INSERT INTO t VALUES (1, 'abc')"))
        .hasStackTraceContaining("EXCEED_LIMIT_LENGTH");
    assertThatThrownBy(() -> spark.run("CREATE TABLE u OPTIONS ('junction.like' = 'v')"))
        .hasStackTraceContaining("LIKE copies a table");
  }
}
