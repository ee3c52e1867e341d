package io.junction.governed;

import io.junction.lab.SideBySide;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What Spark answers holds for Junction's users. */
@SideBySide
class SparkMessagesIT extends Governed {
  @Test
  void anErrorAdvisesNoSetting() {
    fails("SELECT 1/0").contains("try_divide", "22012").doesNotContain("spark.sql");
    for (String expression :
        List.of(
            "2147483647 + 1",
            "CAST(123.4 AS DECIMAL(2, 1))",
            "map(1, 1, 1, 2)",
            "make_date(2024, 13, 1)",
            "hash(map(1, 1))",
            "CAST(DATE'2024-01-01' AS INT)",
            "date_format(DATE'2024-01-01', 'YYYY')")) {
      fails("SELECT " + expression).contains("SQLSTATE").doesNotContain("spark.sql");
    }
    fails("SELECT raise_error('No. Set spark.sql.x to 1.')").contains("Set spark.sql.x to 1.");
  }

  @Test
  void explainFailsAsItsStatementWould() {
    runs("CREATE TABLE t (id INT)");
    for (String explain : List.of("EXPLAIN", "EXPLAIN EXTENDED", "EXPLAIN FORMATTED")) {
      fails(explain + " SELECT nope FROM t").contains("SQL_ERROR", "`nope`", "42703");
    }
    fails("EXPLAIN UPDATE t SET nope = 1").contains("`nope`");
    fails("EXPLAIN SELECT 1/0").contains("DIVIDE_BY_ZERO");
    text("EXPLAIN INSERT INTO t VALUES (1)").contains("Physical Plan");
    stored("t").isEmpty();
  }

  @Test
  void showFunctionsListsOnlyWhatRuns() {
    answer("SHOW FUNCTIONS")
        .contains("abs", "explode", "||", "to_xml")
        .doesNotContain("reflect", "try_reflect", "java_method", "from_xml", "python_worker_logs");
    answer("SHOW FUNCTIONS LIKE '*reflect'").isEmpty();
  }
}
