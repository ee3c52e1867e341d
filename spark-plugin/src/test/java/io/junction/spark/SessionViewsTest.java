package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.spark.view.SessionViews;
import io.junction.spark.view.ViewRequest;
import io.junction.spark.view.ViewRequest.View;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionViewsTest {
  private final LocalSpark spark = new LocalSpark();
  private final String catalog = spark.session.conf().get("spark.sql.defaultCatalog");

  @Test
  void aViewSeesItsOwnNamespaceAndOnlyTheViewsThatItUses() {
    spark.runAll(
        """
        CREATE SCHEMA other; CREATE TABLE t AS SELECT 'db' AS s; CREATE VIEW v AS SELECT * FROM t;
        CREATE TABLE other.t AS SELECT 'other' AS s; CREATE VIEW other.v AS SELECT 'other view' s""");

    define(
        view("T", "SELECT 'temporary' AS s", "db"),
        view("earlier", "SELECT * FROM t", "db"),
        view("later", "WITH c AS (SELECT * FROM t) SELECT * FROM c", "db", "T"),
        view("elsewhere", "TABLE t UNION ALL TABLE v", "other"),
        view("homeless", "TABLE db.t", "dropped"));

    assertThat(spark.query("SELECT * FROM t, earlier, later, later AS again, v, db.t, homeless"))
        .containsExactly("temporary|db|temporary|temporary|db|db|db");
    assertThat(spark.query("TABLE elsewhere")).containsExactlyInAnyOrder("other", "other view");
    assertThat(spark.query("SELECT current_database()")).containsExactly("db");
  }

  @Test
  void aViewKeepsItsSettingsAndTheStatementItsOwn() {
    String values = "SELECT hour(timestamp_seconds(0)), current_user()";
    Map<String, String> settings =
        Map.of("spark.sql.session.timeZone", "+02:00", "spark.sql.ansi.enabled", "false");
    String query = values + ", CAST('x' AS INT)";

    define(new View("v", query, List.of("h", "u", "n"), catalog, "db", settings, List.of()));

    assertThat(spark.query(values + ", h, u, n FROM v")).containsExactly("0|ana|2|ana|null");
    assertThatThrownBy(() -> spark.query(query)).hasMessageContaining("CAST_INVALID_INPUT");
    assertThat(spark.query("DESCRIBE EXTENDED v"))
        .containsExactly("h|int|null", "u|string|null", "n|int|null");
  }

  @Test
  void aViewOfTheTargetIsMergedIntoIt() {
    spark.run("CREATE TABLE t AS SELECT id, 0 AS mark FROM range(0, 2, 1, 1)");
    define(view("next", "SELECT id + 1 AS id, 1 AS mark FROM t", "db"));

    spark.run(
        "MERGE INTO t USING next n ON t.id = n.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");

    assertThat(spark.query("TABLE t")).containsExactlyInAnyOrder("0|0", "1|1", "2|1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
UPDATE t SET id = id + 10 WHERE id IN (TABLE next)              | 0 11 12
DELETE FROM t WHERE EXISTS (SELECT 1 FROM next n WHERE n.id = t.id) | 0
INSERT INTO t REPLACE WHERE id % 2 = 1 TABLE next               | 0 1 2 2 3
INSERT OVERWRITE t SELECT a.id FROM next a JOIN next b ON a.id = b.id + 1 | 2 3
CREATE OR REPLACE TABLE t AS TABLE next                         | 1 2 3
""")
  void everyWriteReadsAViewOfItsTarget(String sql, String ids) {
    spark.run("CREATE TABLE t AS SELECT id FROM range(0, 3, 1, 1)");
    define(view("next", "WITH c AS (TABLE t) SELECT id + 1 AS id FROM c", "db"));

    spark.run(sql);

    assertThat(spark.query("TABLE t")).containsExactlyInAnyOrder(ids.split(" ", -1));
  }

  @Test
  void namesMustFitTheColumns() {
    View two = new View("v", "SELECT 1", List.of("a", "b"), catalog, "db", Map.of(), List.of());
    assertThatThrownBy(() -> define(two)).hasMessageContaining("names 2 columns");
  }

  @Test
  void groupsOfValuesBecomeOneViewAndListedViewsAreShown() {
    List<String> clauses =
        List.of(
            "VALUES (cast(NULL as bigint), cast(NULL as date))",
            "VALUES (cast(1.0 as bigint), cast('2026-01-31' as date)), (cast(2 as bigint), cast('2026-02-01' as date))");
    new SessionViews(spark.session).define(new ViewRequest(List.of(), List.of("a b"), clauses));

    assertThat(spark.query("TABLE " + ViewRequest.VALUES))
        .containsExactly("null|null", "1|2026-01-31", "2|2026-02-01");
    assertThat(spark.query("SHOW VIEWS")).contains("|a b|true");
  }

  private View view(String name, String query, String schema, String... uses) {
    return new View(name, query, List.of(), catalog, schema, Map.of(), List.of(uses));
  }

  private void define(View... views) {
    new SessionViews(spark.session).define(new ViewRequest(List.of(views), List.of(), List.of()));
  }
}
