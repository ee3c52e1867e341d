package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.rows.RowSearch.Counts;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Filters that Iceberg and Spark read differently. */
class FiltersTest {
  private final LocalSpark spark = new LocalSpark();
  private int tables;

  /** A table {@code (id, a)} whose rows have these values, and ids from 0. */
  private String table(String type, String partitioning, String... values) {
    String name = "t" + tables++;
    spark.run(
        "CREATE TABLE %s (id INT, a %s) %s"
            .formatted(
                name, type, partitioning.isEmpty() ? "" : "PARTITIONED BY (" + partitioning + ")"));
    for (int id = 0; id < values.length; id++) {
      spark.run("INSERT INTO %s SELECT %d, CAST(%s AS %s)".formatted(name, id, values[id], type));
    }
    return name;
  }

  /** A query finds these rows, and a DELETE removes them and no others. */
  private void assertMatches(String table, String condition, Integer... ids) {
    List<String> right = List.of(ids).stream().map(String::valueOf).toList();
    List<String> all = spark.query("SELECT id FROM " + table);
    assertThat(spark.query("SELECT id FROM " + table + " WHERE " + condition))
        .as(condition)
        .containsExactlyInAnyOrderElementsOf(right);
    assertThat(spark.write(table, "DELETE FROM " + table + " WHERE " + condition))
        .as(condition)
        .isEqualTo(new Counts(0, 0, ids.length));
    assertThat(spark.query("SELECT id FROM " + table))
        .as(condition)
        .containsExactlyInAnyOrderElementsOf(
            all.stream().filter(id -> !right.contains(id)).toList());
    spark.undo(table);
  }

  @Test
  void nullMatchesNoComparison() {
    String t = table("STRING", "a", "'a'", "'b'", "NULL");
    assertMatches(t, "a <> 'a' OR a = 'z'", 1);
    assertMatches(t, "a < 'b'", 0);
    assertMatches(t, "a NOT IN ('a', NULL)");
    assertMatches(t, "NOT (a <=> 'a')", 1, 2);
  }

  @Test
  void aNullAmongBinariesMatchesNothing() {
    assertMatches(table("BINARY", "a", "X'80'", "NULL"), "a IN (X'80', NULL)", 0);
  }

  @Test
  void aPrefixIsMeasuredInCodePoints() {
    String t = table("STRING", "truncate(2, a)", "'😀 hi'", "'plain'");
    assertMatches(t, "a LIKE '😀%'", 0);
    assertMatches(t, "a NOT LIKE '😀%' AND a IS NOT NULL", 1);
  }

  @Test
  void truncatingTheLeastIntegersOverflows() {
    String t = table("INT", "truncate(10, a)", "25", "26", "-2147483647");
    assertMatches(t, "a >= -2147483648", 0, 1, 2);
    assertMatches(t, "(a <= -2147483648 OR a = 25) AND a IS NOT NULL", 0);
    assertMatches(t, "a < 0", 2);
    spark.run("ALTER TABLE " + t + " ALTER COLUMN a TYPE BIGINT");
    assertMatches(t, "a < 0", 2);
    assertMatches(t, "a = -2147483647", 2);
    assertThat(
            spark.query(
                "SELECT t.id FROM %s t JOIN (SELECT id - 2147483647 k FROM range(9) WHERE id < 1) ON a = k"
                    .formatted(t)))
        .containsExactly("2");
  }

  @Test
  void theZerosAreEqualAndNanIsGreatest() {
    for (String partitioning : List.of("", "a")) {
      String t = table("DOUBLE", partitioning, "0D * -1", "'NaN'");
      assertMatches(t, "a = 0", 0);
      assertMatches(t, "a < 0 AND a IS NOT NULL");
      assertMatches(t, "a > 0", 1);
      assertThat(spark.query("SELECT max(a) FROM " + t)).containsExactly("NaN");
    }
  }

  @Test
  void timestampsInTheWrongPartitionAreFound() {
    String days = table("TIMESTAMP", "days(a)", "'1960-05-01 00:00:00.999999'");
    assertMatches(days, "a >= '1960-05-01'", 0);
    assertMatches(days, "a < '1960-05-01'");
    String hours = table("TIMESTAMP", "hours(a)", "'+250000-01-01'", "'-250000-01-01'");
    assertMatches(hours, "a > '2026-01-01'", 0);
    assertMatches(hours, "a < '2026-01-01'", 1);
  }

  @Test
  void partitionFunctionsFindValuesOutOfOrderInOneFile() {
    spark.run(
        """
        CREATE TABLE t AS SELECT /*+ COALESCE(1) */ id, n, timestamp(ts) AS ts FROM VALUES
          (0, -2147483648, '1960-05-01 00:00:00'), (1, 25, '1960-05-01 00:00:00.999999'),
          (2, 35, '1970-01-01 05:00:00'), (3, 45, '+250000-01-01') v(id, n, ts)""");
    assertMatches("t", "system.truncate(10, n) = 20", 1);
    assertMatches("t", "system.days(ts) = DATE'1960-04-30'", 1);
    assertMatches("t", "system.hours(ts) = 5", 2);
    assertMatches(table("INT", "a", "25", "35"), "system.truncate(10, a) = 20", 0);
  }

  @Test
  void aNullStructStaysNullInItsFieldsPartition() {
    String t =
        table(
            "STRUCT<c: STRING>",
            "a.c",
            "named_struct('c', 'x')",
            "NULL",
            "named_struct('c', NULL)");
    assertThat(spark.query("SELECT id, string(a) FROM " + t))
        .containsExactlyInAnyOrder("0|{x}", "1|null", "2|{null}");
    assertMatches(t, "a IS NOT NULL", 0, 2);
    assertMatches(t, "a.c IS NULL", 1, 2);
  }

  @Test
  void aStructIsNotNullWhenOnlyAFieldThatItsFileLacksIsRead() {
    String t = table("STRUCT<c: INT>", "", "named_struct('c', 1)", "NULL");
    spark.run("ALTER TABLE " + t + " ADD COLUMN a.d INT");
    assertThat(spark.query("SELECT id, a.d FROM " + t + " WHERE a IS NOT NULL"))
        .containsExactly("0|null");
    assertMatches(t, "a IS NULL AND a.d IS NULL", 1);
  }

  @Test
  void aFilterUnderTimeTravelMeansTheColumnsOfThatTime() {
    spark.runAll(
        "CREATE TABLE t (x INT, y INT) PARTITIONED BY (bucket(4, x)); INSERT INTO t VALUES (1, 2)");
    long then = spark.table("t").currentSnapshot().snapshotId();
    spark.runAll(
        """
        ALTER TABLE t RENAME COLUMN x TO z; ALTER TABLE t RENAME COLUMN y TO x;
        INSERT INTO t VALUES (3, 4)""");
    assertThat(spark.query("SELECT x, y FROM t VERSION AS OF " + then + " WHERE x = 1"))
        .containsExactly("1|2");
    assertThat(spark.query("SELECT x FROM db.t.snapshot_id_" + then + " WHERE y = 2"))
        .containsExactly("1");
    assertThat(spark.query("SELECT count(*) FROM db.t.files WHERE record_count = 1"))
        .containsExactly("2");
    assertThat(spark.query("SELECT z FROM db.t.changes WHERE z <> 1 AND _pos = 0"))
        .containsExactly("3");
  }

  @Test
  void uuidsCompareAsTextAndFixedValuesAsBytes() {
    spark.create(
        "u",
        new Schema(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "a", Types.UUIDType.get())));
    spark.run(
        "INSERT INTO u SELECT /*+ COALESCE(1) */ * FROM VALUES (0, '10000000-0000-0000-0000-000000000000'), (1, 'f0000000-0000-0000-0000-000000000000')");
    assertMatches("u", "a = 'f0000000-0000-0000-0000-000000000000'", 1);
    assertMatches("u", "a < '20000000-0000-0000-0000-000000000000'", 0);

    spark.create(
        "f",
        new Schema(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "a", Types.FixedType.ofLength(2))));
    spark.runAll(
        "ALTER TABLE f ADD PARTITION FIELD a; INSERT INTO f VALUES (0, X'0102'), (1, X'FF00')");
    assertMatches("f", "a = X'FF00'", 1);
    assertMatches("f", "a < X'80'", 0);
  }

  @Test
  void aTimeThatOrcWouldChangeIsRefused() {
    spark.runAll(
        """
        CREATE TABLE t (a MAP<INT, ARRAY<TIMESTAMP>>) TBLPROPERTIES ('write.format.default' = 'orc');
        INSERT INTO t VALUES (map(1, array(timestamp_micros(-999001), NULL)))""");
    assertThatThrownBy(
            () -> spark.run("INSERT INTO t VALUES (map(1, array(timestamp_micros(-999000))))"))
        .hasStackTraceContaining("ORC cannot keep");
    assertThat(spark.query("SELECT unix_micros(a[1][0]) FROM t")).containsExactly("-999001");
  }

  @Test
  void aStringThatIsNotUtf8WouldSpoilItsFilesBoundsAndIsRefused() {
    String t = table("STRUCT<c: STRING>", "", "named_struct('c', 'é')");
    for (String sql :
        List.of(
            "INSERT INTO " + t + " VALUES (1, named_struct('c', string(X'80')))",
            "UPDATE " + t + " SET a.c = string(X'80')")) {
      assertThatThrownBy(() -> spark.run(sql)).hasStackTraceContaining("`a.c` is not valid UTF-8");
    }
    assertThat(spark.query("SELECT a.c FROM " + t)).containsExactly("é");
  }
}
