package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.rows.RowSearch.Counts;
import io.junction.spark.filter.SafeScan;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.junit.jupiter.api.Test;

/** Widened filters skip the files that Iceberg skips without the plugin. */
class PruningTest {
  /** Six values of a type, made from the numbers 0 to 5, and a table's layout for them. */
  private record Layout(String value, String partitioning) {
    String value(int number) {
      return value.replace("#", String.valueOf(number));
    }

    /** A partitioned table gets no statistics, so that only its partitions can prune. */
    void create(LocalSpark spark, String name) {
      spark.run(
          "CREATE TABLE %s %s AS SELECT /*+ REPARTITION_BY_RANGE(6, id) */ id, %s AS a, named_struct('c', %<s) AS s FROM range(6)"
              .formatted(
                  name,
                  partitioning.isEmpty()
                      ? ""
                      : "PARTITIONED BY (%s) TBLPROPERTIES ('write.metadata.metrics.default' = 'none')"
                          .formatted(partitioning),
                  value.replace("#", "id")));
    }

    String column() {
      return partitioning.contains("s.c") ? "s.c" : "a";
    }
  }

  private static final String NUMBER = "int(# * 10)";
  private static final String TEXT = "concat('😀', #)";
  private static final String REAL = "double(#) - 2";
  private static final String TIME = "timestamp_seconds(1800000000 + # * 86400)";
  private static final String OLD_TIME = "timestamp_seconds((# - 9) * 86400)";

  private final LocalSpark ours = new LocalSpark();

  @Test
  void anEqualityOrRangeReadsNoMoreFiles() {
    LocalSpark plain = new LocalSpark(SparkCatalog.class);
    List<Layout> layouts =
        List.of(
            new Layout(NUMBER, ""),
            new Layout(NUMBER, "truncate(10, a)"),
            new Layout(NUMBER, "bucket(4, a)"),
            new Layout(TEXT, ""),
            new Layout(TEXT, "truncate(2, a)"),
            new Layout(TEXT, "s.c"),
            new Layout(REAL, ""),
            new Layout(REAL, "a"),
            new Layout(TIME, "days(a)"),
            new Layout(TIME, "hours(a)"),
            new Layout(OLD_TIME, ""));
    for (int i = 0; i < layouts.size(); i++) {
      Layout layout = layouts.get(i);
      layout.create(ours, "t" + i);
      layout.create(plain, "t" + i);
      for (String form : List.of("= 2", "IN (2, 4)", "< 2", ">= 4", "> 2", "BETWEEN 2 AND 4")) {
        String condition =
            form.replace("2", "<two>")
                .replace("4", layout.value(4))
                .replace("<two>", layout.value(2));
        String query = "SELECT id FROM t%d WHERE %s %s".formatted(i, layout.column(), condition);
        assertThat(files(ours, query)).as(layout + query).isEqualTo(files(plain, query));
      }
      if (layout.partitioning().matches("(bucket|days|hours).*")) {
        String function = "system." + layout.partitioning();
        String query =
            "SELECT id FROM t%d WHERE %s = %s"
                .formatted(i, function, function.replace("a)", layout.value(2) + ")"));
        assertThat(files(ours, query)).as(query).isEqualTo(1).isEqualTo(files(plain, query));
      }
      String one =
          "SELECT id FROM t%d WHERE %s = %s".formatted(i, layout.column(), layout.value(3));
      assertThat(files(ours, one)).as(layout + one).isLessThan(files(ours, "SELECT id FROM t" + i));
    }
  }

  @Test
  void deletingOrOverwritingAPartitionReadsNoFile() {
    List<Layout> layouts =
        List.of(
            new Layout(NUMBER, "a"),
            new Layout(TEXT, "a"),
            new Layout(TEXT, "s.c"),
            new Layout(REAL, "a"),
            new Layout("date_add('2026-01-01', int(#))", "a"));
    for (int i = 0; i < layouts.size(); i++) {
      Layout layout = layouts.get(i);
      String t = "t" + i;
      layout.create(ours, t);
      loseDataFiles(t);
      String delete = "DELETE FROM %s WHERE %s = %s".formatted(t, layout.column(), layout.value(2));
      assertThat(ours.write(t, delete)).as(delete).isEqualTo(new Counts(0, 0, 1));
    }
    assertThat(
            ours.write("t0", "INSERT OVERWRITE t0 PARTITION (a = 30) VALUES (7, NULL), (8, NULL)"))
        .isEqualTo(new Counts(2, 0, 1));

    new Layout(TIME, "hours(a)").create(ours, "times");
    loseDataFiles("times");
    assertThat(ours.write("times", "DELETE FROM times WHERE a < '2027-01-17'"))
        .isEqualTo(new Counts(0, 0, 2));
    assertThat(ours.write("times", "TRUNCATE TABLE times")).isEqualTo(new Counts(0, 0, 4));
  }

  /** Any statement that reads one fails afterwards. */
  private void loseDataFiles(String name) {
    Table table = ours.table(name);
    ours.query("SELECT file_path FROM db." + name + ".files").forEach(table.io()::deleteFile);
  }

  private static int files(LocalSpark spark, String query) {
    SparkSession.setActiveSession(spark.session);
    Scan scan =
        ((DataSourceV2ScanRelation)
                spark.session.sql(query).queryExecution().optimizedPlan().collectLeaves().head())
            .scan();
    List<FileScanTask> files =
        scan instanceof SafeScan safe
            ? safe.files()
            : DynMethods.builder("tasks")
                .hiddenImpl("org.apache.iceberg.spark.source.SparkPartitioningAwareScan")
                .build(scan)
                .invoke();
    return files.size();
  }
}
