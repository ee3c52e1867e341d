package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.rows.RowSearch.Counts;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a definition says is either kept or refused. */
class DefinitionsTest {
  private final LocalSpark spark = new LocalSpark();

  private void assertFails(String sql, String because) {
    assertThatThrownBy(() -> spark.run(sql), sql).as(sql).hasStackTraceContaining(because);
  }

  @Test
  void whatIcebergCannotKeepIsRefused() {
    spark.run("CREATE TABLE t (s STRING)");
    for (String sql :
        List.of(
            "CREATE TABLE c (s STRING COLLATE UTF8_LCASE)",
            "CREATE TABLE c (s ARRAY<STRUCT<x: STRING COLLATE UNICODE>>)",
            "CREATE TABLE c (s STRING) DEFAULT COLLATION UTF8_LCASE",
            "CREATE TABLE c AS SELECT 'a' COLLATE UTF8_LCASE AS s",
            "CREATE VIEW c AS SELECT 'a' COLLATE UTF8_LCASE AS s",
            "ALTER TABLE t ADD COLUMN u STRING COLLATE UTF8_LCASE",
            "ALTER TABLE t ALTER COLUMN s TYPE STRING COLLATE UTF8_LCASE")) {
      assertFails(sql, "Iceberg cannot keep the");
    }
    assertFails("CREATE TABLE c (n INT, CONSTRAINT big CHECK (n > 9))", "table constraint");
    assertFails("CREATE TABLE c (n INT DEFAULT 7)", "default value");
    assertFails("CREATE TABLE c (n INT, m INT GENERATED ALWAYS AS (n + 1))", "generated");
    assertFails("CREATE TABLE c (n BIGINT GENERATED ALWAYS AS IDENTITY)", "identity");
    assertThat(spark.query("SHOW TABLES")).hasSize(1);
  }

  @Test
  void aStringsLengthIsEnforcedOnEveryWrite() {
    spark.runAll(
        """
        CREATE TABLE t (n STRUCT<c: ARRAY<VARCHAR(2)>>, v VARCHAR(3), c CHAR(3));
        INSERT INTO t VALUES (NULL, '😀😀😀', 'a');
        ALTER TABLE t RENAME COLUMN v TO w;
        ALTER TABLE t ADD COLUMN x VARCHAR(1) FIRST""");
    for (String sql :
        List.of(
            "INSERT INTO t (w) VALUES ('toolong')",
            "INSERT INTO t (c) VALUES ('four')",
            "INSERT OVERWRITE t (x) VALUES ('ab')",
            "INSERT INTO t (n) VALUES (named_struct('c', array('abc')))",
            "UPDATE t SET w = 'four'",
            "MERGE INTO t USING (SELECT 1) ON true WHEN MATCHED THEN UPDATE SET w = 'four'",
            "MERGE INTO t USING (SELECT 1) ON false WHEN NOT MATCHED THEN INSERT (w) VALUES ('four')")) {
      assertFails(sql, "EXCEED_LIMIT_LENGTH");
    }
    spark.runAll(
        """
        ALTER TABLE t ALTER COLUMN w TYPE VARCHAR(4); ALTER TABLE t ALTER COLUMN x TYPE STRING;
        UPDATE t SET w = 'four', x = 'free' WHERE w = '😀😀😀'""");
    assertThat(spark.query("SELECT x, w, c FROM t")).containsExactly("free|four|a");
    assertThat(spark.query("SHOW CREATE TABLE t").get(0))
        .containsIgnoringCase("w VARCHAR(4)")
        .doesNotContain("junction.");
  }

  @Test
  void theCurrentUserIsThePrincipal() {
    spark.runAll(
        """
        CREATE VIEW me AS SELECT current_user() AS name;
        CREATE TABLE t AS SELECT user() AS name;
        INSERT INTO t VALUES (current_user), ('bob');
        UPDATE t SET name = session_user() || '!' WHERE name <> (SELECT name FROM me)""");
    assertThat(spark.query("SELECT name FROM t")).containsExactlyInAnyOrder("ana", "ana", "ana!");
    assertThat(spark.session.sql("SELECT current_user()").columns())
        .containsExactly("current_user()");
    assertThat(spark.table("t").properties()).containsEntry("owner", "ana");
  }

  @Test
  void aViewKeepsItsColumnsWhenItsTableChanges() {
    spark.runAll(
        """
        CREATE TABLE t (net INT, s STRUCT<x: INT, y: INT>);
        INSERT INTO t VALUES (5, named_struct('x', 1, 'y', 2));
        CREATE VIEW v AS SELECT *, net * 2 AS gross FROM t;
        CREATE VIEW named (n, st, c, again) AS SELECT *, concat(net, ','), net FROM t;
        CREATE VIEW outer_view AS SELECT gross FROM v;
        ALTER TABLE t ADD COLUMN qty STRING FIRST""");
    assertThat(spark.query("SELECT net, gross FROM v")).containsExactly("5|10");
    assertThat(spark.query("SELECT n, c, again FROM named")).containsExactly("5|5,|5");
    assertThat(spark.query("SELECT (SELECT max(gross) FROM outer_view)")).containsExactly("10");
    assertThat(spark.session.sql("SELECT * FROM v").schema().json()).doesNotContain("junction");

    spark.run("ALTER TABLE t ADD COLUMN gross INT");
    assertFails("SELECT * FROM v", "now gives `gross` 2 times");
    spark.run("ALTER TABLE t ALTER COLUMN s.y FIRST");
    assertFails("SELECT * FROM named", "the fields of its column `st` have changed");
    spark.run("ALTER TABLE t DROP COLUMN s");
    assertFails("SELECT * FROM named", "CREATE OR REPLACE VIEW");
  }

  @Test
  void rowsCanBeChangedOnceAnEarlierPartitionsColumnIsDropped() {
    for (int version = 2; version <= 3; version++) {
      String t = "t" + version;
      spark.runAll(
          """
          CREATE TABLE § PARTITIONED BY (r, bucket(2, r)) TBLPROPERTIES ('format-version' = '%d',
            'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read')
            AS SELECT id, string(id %% 2) AS r FROM range(8);
          DELETE FROM § WHERE id = 0;
          ALTER TABLE § DROP PARTITION FIELD r; ALTER TABLE § DROP PARTITION FIELD bucket(2, r);
          ALTER TABLE § DROP COLUMN r; INSERT INTO § VALUES (8)"""
              .formatted(version)
              .replace("§", t));
      assertThat(spark.query("SELECT count(id + 1) FROM " + t)).containsExactly("8");
      assertThat(spark.write(t, "DELETE FROM " + t + " WHERE id IN (0, 1, 2)"))
          .isEqualTo(new Counts(0, 0, 2));
      spark.run("UPDATE " + t + " SET id = 30 WHERE id = 3");
      assertThat(spark.query("SELECT id FROM " + t))
          .containsExactlyInAnyOrder("30", "4", "5", "6", "7", "8");
      assertThat(spark.write(t, "TRUNCATE TABLE " + t)).isEqualTo(new Counts(0, 0, 6));
    }
  }

  @Test
  void aLongPartitionValueStaysOutOfThePath() {
    spark.run(
        "CREATE TABLE t PARTITIONED BY (title) AS SELECT * FROM VALUES 'short', repeat('Я', 50) v(title)");
    assertThat(spark.query("SELECT length(title), _file LIKE '%/title=%' FROM t"))
        .containsExactlyInAnyOrder("5|true", "50|false");
  }

  @Test
  void overwritingAPartitionSparesTheOtherRowsOfAnOlderFile() {
    spark.runAll(
        """
        CREATE TABLE t TBLPROPERTIES ('format-version' = '3') AS
          SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'mon'), (2, 'tue'), (3, NULL) v(id, day);
        ALTER TABLE t ADD PARTITION FIELD day""");
    assertThat(spark.write("t", "INSERT OVERWRITE t PARTITION (day = 'mon') VALUES (9)"))
        .isEqualTo(new Counts(1, 0, 1));
    assertThat(spark.query("SELECT id, day, if(id = 9, 9, _row_id) FROM t"))
        .containsExactlyInAnyOrder("9|mon|9", "2|tue|1", "3|null|2");
  }

  @Test
  void aColumnMayTakeTheNameThatAPartitionFieldKept() {
    spark.runAll(
        """
        CREATE TABLE t PARTITIONED BY (region) AS SELECT 'north' AS region;
        ALTER TABLE t RENAME COLUMN region TO area;
        ALTER TABLE t ADD COLUMN region INT;
        INSERT INTO t VALUES ('south', 7)""");
    assertThat(spark.query("SELECT * FROM t")).containsExactlyInAnyOrder("north|null", "south|7");
  }
}
