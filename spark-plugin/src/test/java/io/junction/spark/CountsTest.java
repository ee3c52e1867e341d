package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.rows.RowSearch.Counts;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A write's counts are taken while it runs. */
class CountsTest {
  private static final List<String> MODES = List.of("copy-on-write", "merge-on-read");

  private final LocalSpark spark = new LocalSpark();

  private String table(String mode, String rows) {
    String name = mode.replace('-', '_');
    spark.run(
        """
        CREATE TABLE %s TBLPROPERTIES ('write.delete.mode' = '%s', 'write.update.mode' = '%<s', \
        'write.merge.mode' = '%<s') AS SELECT id, 0 AS mark FROM %s"""
            .formatted(name, mode, rows));
    return name;
  }

  @Test
  void anUpdateIsCountedWhateverItsCondition() {
    String t = table("copy-on-write", "range(0, 2000, 1, 2)");
    for (String condition :
        List.of(
            "id < unix_micros(now()) % 1000",
            "id < unix_micros(timestamp('now')) % 1000",
            "id < unix_micros(CAST(lower('NOW') AS TIMESTAMP_NTZ)::TIMESTAMP) % 1000",
            "id IN (SELECT id FROM range(50) LIMIT 7)",
            "id = (SELECT first(id) FROM range(5, 9))")) {
      Counts counts = spark.write(t, "UPDATE " + t + " SET mark = 1 WHERE " + condition);
      assertThat(spark.query("SELECT 0, sum(mark), 2000 - count(*) FROM " + t))
          .containsExactly(counts.inserted() + "|" + counts.updated() + "|" + counts.deleted());
      spark.undo(t);
    }
  }

  @Test
  void aSourceThatRepeatsAKeyNeitherDoublesACountNorARow() {
    for (String mode : MODES) {
      String t = table(mode, "range(0, 3, 1, 1)");
      String merge = "MERGE INTO " + t + " USING (SELECT explode(array(1, 1, 7, 7)) k) ON id = k ";
      assertThat(spark.write(t, merge + "WHEN MATCHED THEN DELETE")).isEqualTo(new Counts(0, 0, 1));
      assertThat(spark.query("SELECT id FROM " + t)).containsExactlyInAnyOrder("0", "2");
      spark.undo(t);

      String sync =
          "WHEN NOT MATCHED THEN INSERT (id, mark) VALUES (k, 2) WHEN NOT MATCHED BY SOURCE AND id = 0 THEN DELETE";
      assertThat(spark.write(t, merge + sync)).isEqualTo(new Counts(2, 0, 1));
      assertThat(spark.query("SELECT id FROM " + t)).containsExactlyInAnyOrder("1", "2", "7", "7");
    }
  }

  @Test
  void theRowsThatSparkSamplesForASortedTableAreNotCountedAgain() {
    for (String mode : MODES) {
      String t = table(mode, "range(0, 10, 1, 2)");
      spark.run("ALTER TABLE " + t + " WRITE ORDERED BY id");
      String merge =
          """
          MERGE INTO %s USING (SELECT id k FROM range(7, 12)) ON id = k WHEN MATCHED AND k = 7 THEN DELETE
          WHEN MATCHED THEN UPDATE SET mark = 1 WHEN NOT MATCHED THEN INSERT (id, mark) VALUES (k, 2)""";
      assertThat(spark.write(t, merge.formatted(t))).isEqualTo(new Counts(2, 2, 1));
    }
  }

  @Test
  void rowsThatWereDeletedEarlierAreNotCounted() {
    String t = table("merge-on-read", "range(0, 10, 1, 1)");
    spark.run("DELETE FROM " + t + " WHERE id < 3");
    assertThat(spark.write(t, "INSERT OVERWRITE " + t + " VALUES (1, 2)"))
        .isEqualTo(new Counts(1, 0, 7));
    spark.undo(t);
    assertThat(
            spark.write(
                t, "INSERT INTO " + t + " REPLACE WHERE id % 2 = 0 SELECT id + 20, 2 FROM " + t))
        .isEqualTo(new Counts(7, 0, 3));
    assertThat(spark.query("SELECT id FROM " + t + " WHERE id < 20"))
        .containsExactlyInAnyOrder("3", "5", "7", "9");
    spark.undo(t);
    assertThat(spark.write(t, "DELETE FROM " + t)).isEqualTo(new Counts(0, 0, 7));
  }
}
