package io.junction.governed;

import static io.junction.contract.StatementRequest.script;
import static java.util.stream.Collectors.joining;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The statements that SQL tools send, whichever way they come in. */
@SideBySide
class ToolStatementsIT extends Governed {
  @Test
  void aTemporaryViewMeansToSparkWhatItMeansToTheGate() {
    runs("CREATE SCHEMA s", "CREATE TABLE t AS SELECT 'home' AS x", "CREATE VIEW v AS TABLE t");
    String views =
        """
        CREATE TABLE s.t AS SELECT 's' AS x;
        CREATE TEMPORARY VIEW earlier AS TABLE t UNION ALL TABLE v;
        CREATE TEMPORARY VIEW t (x) AS SELECT concat(x, '!') FROM t;
        USE s;
        """;

    succeeded(
        lake.client(),
        script(
            views + "INSERT INTO s.t TABLE earlier UNION ALL TABLE t UNION ALL TABLE default.v"));

    stored("s.t").containsExactlyInAnyOrder("s", "home", "home", "home!", "home");
    String write = "CREATE TEMPORARY VIEW t AS SELECT 'a' AS x; INSERT INTO t VALUES ('b')";
    refused(ErrorCode.VERB_NOT_ALLOWED, write, () -> lake.client().run(script(write), null))
        .contains("t is a temporary view");
    stored("t").containsExactly("home");
    lake.assertInvariants();
  }

  @Test
  void definitionsAreShownAsToolsReadThem() {
    runs(
        "CREATE OR REPLACE TABLE t USING iceberg OPTIONS (team \"etl\" ) PARTITIONED BY (days(at))"
            + " CLUSTERED BY (id) INTO 2 BUCKETS COMMENT 'It\\'s t' AS SELECT 1 AS id, now() AS at",
        "CREATE VIEW v (`id` COMMENT 'The key') COMMENT 'Of t' AS SELECT id FROM t");

    answer("DESCRIBE EXTENDED t").contains("Provider|iceberg|", "Comment|It's t|");
    answer("DESCRIBE EXTENDED v").startsWith("id|int|The key").contains("Type|VIEW|");
    answer("/* junction.answer=hive */ DESCRIBE default.t")
        .containsExactly("id|int|null", "at|timestamp|null");
    answer("SHOW TABLE EXTENDED IN default LIKE '*'")
        .containsExactly(
            "default|t|false|Type: MANAGED\nProvider: iceberg\n", "default|v|false|Type: VIEW\n");
    answer("SHOW TBLPROPERTIES t").contains("team|etl");
    answer("SELECT CURRENT_DATABASE()").containsExactly("default");
    text("SHOW CREATE TABLE `default`.`v`").startsWith("CREATE VIEW");
  }

  @Test
  void aDynamicOverwriteIsCountedAndUndone() {
    runs("CREATE TABLE t PARTITIONED BY (p) AS SELECT id % 2 AS p, id FROM range(0, 4, 1, 1)");
    String overwrite =
        "SET spark.sql.sources.partitionOverwriteMode = DYNAMIC; INSERT OVERWRITE t ";

    Statement landed = succeeded(lake.client(), script(overwrite + "VALUES (1, 9)"));

    stored("t").containsExactlyInAnyOrder("0|0", "0|2", "1|9");
    soft.assertThat(landed.affectedRows()).isEqualTo(new AffectedRows(1, 0, 2));
    StatementRequest empty = script(overwrite + "SELECT * FROM t WHERE id < 0");
    soft.assertThat(succeeded(lake.client(), empty).outcome()).isEqualTo(Outcome.NO_OP);
    succeeded(lake.client(), StatementRequest.undo(landed.id()));
    stored("t").containsExactlyInAnyOrder("0|0", "0|2", "1|1", "1|3");
    lake.assertInvariants();
  }

  @Test
  void aSeedThatIsLargerThanAWorkflowsInputLandsOnceInTheWorkerAndOnSpark() {
    runs("CREATE TABLE t (id BIGINT NOT NULL, name STRING, at TIMESTAMP, n DECIMAL(9, 2))");
    String name = "n".repeat(100);
    String seed =
        IntStream.range(0, 10_000)
            .mapToObj(
                ("(cast(%s.0 as bigint),cast('"
                        + name
                        + "' as string),"
                        + "cast('2026-01-31 10:00:00.000' as timestamp),cast(0.5 as decimal(9,2)))")
                    ::formatted)
            .collect(joining(",", "insert into t values ", ""));

    Statement inWorker = lake.sql(seed, "seed");
    soft.assertThat(lake.sql(seed, "seed").id()).isEqualTo(inWorker.id());
    lake.writeOnSpark();
    Statement onSpark = lake.ok(seed);

    soft.assertThat(inWorker.engine()).isNotEqualTo(onSpark.engine());
    soft.assertThat(lake.rows("t", "count(*), count(DISTINCT id, name, at), sum(id), sum(n)"))
        .containsExactly("20000|10000|99990000|10000.00");
    lake.assertInvariants();
  }
}
