package io.junction.governed;

import static java.util.stream.Collectors.joining;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Text;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the gate refuses, as it looks on the wire, and that a refusal changes nothing. */
@SideBySide
class RefusalsIT extends Governed {
  private static final String STATEMENTS = "/v1/statements";

  @Test
  void eachRefusalIsAProblemWithItsStatusAndCode() {
    lake.sql("CREATE TABLE t (id INT, s STRING)", "taken");
    runs("CREATE TABLE frozen (id INT)");
    lake.client().tables().setReadOnly("frozen", true);
    grant("ana", "TABLE_LIST", "*");
    Outside http = lake.outside();
    int entries = lake.inspector().entries().size();

    problem(400, "plan-failed", send("SELECT 1\nFROM t WHERE = 1"), "line 2");
    problem(400, "verb-not-allowed", send("USE main"), "USE");
    problem(400, "no-tables", send("SELECT * FROM csv.`/x`"), "/x");
    problem(400, "invalid-request", http.post(STATEMENTS, "{\"sql\": "), "JSON");
    problem(400, "invalid-request", http.post(STATEMENTS, "{}"), "sql");
    problem(400, "invalid-request", http.post(STATEMENTS, "{\"sql\": 1}"), "sql");
    problem(400, "invalid-request", http.post(STATEMENTS, "{\"sql\":\"x\",\"wat\":1}"), "wat");
    problem(400, "invalid-request", send("SELECT :absent"), ":absent");
    problem(401, "unauthenticated", send("SELECT 1", "Authorization", "Bearer no"), "token");
    problem(401, "unauthenticated", new Outside(lake.worker().api(), null).get(STATEMENTS), "");
    problem(403, "not-readable", send("TABLE t", "Junction-User", "ana"), "TABLE_READ_DATA");
    problem(403, "not-authorized", send("DROP TABLE t", "Junction-User", "ana"), "TABLE_DROP");
    problem(
        403,
        "no-workspace",
        send("SELECT 1", "Authorization", "Bearer " + lake.stack().adminToken()),
        "workspace");
    problem(403, "cross-workspace", send("SELECT 1", "Junction-Workspace", "x"), lake.name());
    problem(403, "write-not-enabled", send("DELETE FROM frozen"), "read-only");
    problem(404, "unresolved-table", send("TABLE nothing"), "main.default.nothing");
    problem(404, "not-found", http.get(STATEMENTS + "/" + UUID.randomUUID()), "");
    problem(409, "idempotency-conflict", send("DROP TABLE t", "Idempotency-Key", "taken"), "key");
    problem(413, "too-large", send("SELECT '" + "x".repeat(1 << 20) + "'"), "1 MiB");
    soft.assertThat(lake.inspector().entries()).hasSize(entries);
  }

  @Test
  void nothingReachesAroundTheFace(@TempDir Path outside) throws IOException {
    runs("CREATE TABLE t AS SELECT 1 AS id");
    Path file = Files.writeString(outside.resolve("rows.csv"), "7\n");
    List<Object> before = world();
    int entries = lake.inspector().entries().size();

    for (String source :
        List.of("csv.`" + file + "`", "spark_catalog.default.t", "read_parquet('" + file + "')")) {
      everywhere("SELECT 1 FROM " + source).forEach(sql -> refused(ErrorCode.NO_TABLES, sql));
    }
    for (String query :
        List.of(
            "SELECT reflect('java.lang.Math', 'abs', 1)",
            "SELECT java_method('java.lang.Math', 'abs', 1)",
            "SELECT try_reflect('java.lang.Math', 'abs', 1)",
            "SELECT TRANSFORM (id) USING 'cat' AS c FROM t",
            "SELECT 1 FROM IDENTIFIER('t')",
            "SELECT IDENTIFIER('abs')(1)")) {
      everywhere(query).forEach(sql -> refused(ErrorCode.VERB_NOT_ALLOWED, sql));
    }
    refused(ErrorCode.NO_TABLES, "CREATE TABLE spark_catalog.default.x (a INT) USING csv");
    """
    INSERT OVERWRITE DIRECTORY '$DIR/out' USING csv SELECT 1
    CREATE TABLE u (a INT) USING csv
    EXECUTE IMMEDIATE 'INSERT INTO t VALUES (2)'
    EXPLAIN EXTENDED EXECUTE IMMEDIATE 'INSERT INTO t VALUES (2)'
    BEGIN INSERT INTO t VALUES (2); END
    INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)
    CALL main.system.add_files('default.t', '`csv`.`$DIR`')
    SET spark.sql.runSQLOnFiles = true
    USE main.default
    ADD JAR $DIR/none.jar
    CACHE TABLE t
    CREATE FUNCTION f AS 'no.Such'
    INSERT INTO IDENTIFIER('t') VALUES (2)
    FROM t INSERT INTO t SELECT id INSERT INTO t SELECT id
    WITH t AS (SELECT 1 AS id) DELETE FROM t
    CREATE TABLE u (a INT) LOCATION '$DIR/u'
    CREATE SCHEMA s LOCATION '$DIR/s'
    ALTER TABLE t SET LOCATION '$DIR/t'
    CREATE TABLE u (a INT) OPTIONS ('write.data.path' '$DIR/u')
    CREATE TABLE u TBLPROPERTIES ('write.metadata.path' = '$DIR/u') AS SELECT 1 AS a
    ALTER TABLE t SET TBLPROPERTIES ('write.data.path' = '$DIR/t')
    ALTER TABLE t SET TBLPROPERTIES ('current-snapshot-id' = '1')
    ALTER TABLE t SET TBLPROPERTIES ('cherry-pick-snapshot-id' = '1')
    ALTER TABLE t UNSET TBLPROPERTIES ('carbon.operation-id')
    CREATE TABLE u (a INT) TBLPROPERTIES ('format-version' = '1')
    CREATE OR REPLACE TABLE t LOCATION '$DIR/t' AS SELECT 2 AS id
    DROP TABLE t PURGE
    """
        .lines()
        .forEach(
            sql -> refused(ErrorCode.VERB_NOT_ALLOWED, sql.replace("$DIR", outside.toString())));

    soft.assertThat(world()).isEqualTo(before);
    soft.assertThat(lake.inspector().entries()).hasSize(entries);
    soft.assertThat(outside.toFile().list()).containsExactly("rows.csv");
  }

  @Test
  void aTableWithoutAGrantIsRefusedWhereverItStands() {
    runs(
        "CREATE SCHEMA hr",
        "CREATE TABLE hr.pay AS SELECT 1 AS id",
        "CREATE TABLE t AS SELECT 1 AS id",
        "CREATE VIEW inner_view AS SELECT id FROM hr.pay",
        "CREATE VIEW outer_view AS SELECT id FROM inner_view");
    grant("ana", "CATALOG_MANAGE_CONTENT", "main.default");
    List<String> statements =
        Stream.of("hr.pay", "outer_view").flatMap(t -> everywhere("SELECT 1 FROM " + t)).toList();
    List<Object> before = world();

    statements.forEach(sql -> refused(ErrorCode.UNRESOLVED_TABLE, as("ana"), sql));
    grant("ana", "TABLE_LIST", "main.hr");
    statements.forEach(sql -> refused(ErrorCode.NOT_READABLE, as("ana"), sql));

    soft.assertThat(world()).isEqualTo(before);
  }

  @Test
  void ordinaryTextIsNotMistakenForATrick() {
    answer("\uFEFF-- reflect('a')\r\nSELECT '${env:HOME}', /* ; */ 'a; DROP TABLE t'\r\n;")
        .containsExactly("${env:HOME}|a; DROP TABLE t");
  }

  @Test
  void hugeAndDeepStatementsLeaveTheWorkerHealthy() {
    int depth = 50_000;
    for (String sql :
        List.of(
            "SELECT " + "(".repeat(depth) + "1" + ")".repeat(depth),
            "SELECT * FROM (".repeat(depth) + "SELECT 1" + ")".repeat(depth),
            "SELECT 1" + " + 1".repeat(depth),
            "SELECT '" + "x".repeat(9 << 20) + "'")) {
      problem(413, "too-large", send(sql), "");
    }
    soft.assertThat(lake.outside().get("/ready").status()).isEqualTo(200);

    runs(
        "CREATE TABLE t (id INT, s STRING, d DECIMAL(9, 2))",
        IntStream.rangeClosed(1, 10_000)
            .mapToObj(i -> "(%d, 'row %d', %d.25)".formatted(i, i, i))
            .collect(joining(", ", "INSERT INTO t VALUES ", "")));
    soft.assertThat(lake.rows("t", "count(DISTINCT s), sum(id), sum(d)"))
        .containsExactly("10000|50005000|50007500.00");
  }

  /** The query in each kind of place where one can stand. */
  private static Stream<String> everywhere(String query) {
    return Stream.of(
            "@",
            "EXPLAIN @",
            "SELECT * FROM t WHERE EXISTS (@)",
            "WITH c AS (@) INSERT INTO t SELECT * FROM c",
            "UPDATE t SET id = (@)",
            "DELETE FROM t WHERE id IN (@)",
            "MERGE INTO t USING (@) s ON true WHEN MATCHED THEN DELETE",
            "MERGE INTO t USING (SELECT 1) s ON true WHEN MATCHED AND EXISTS (@) THEN DELETE",
            "CREATE TABLE copy AS @",
            "CREATE VIEW v AS @")
        .map(place -> place.replace("@", query));
  }

  private Outside.Answer send(String sql, String... headers) {
    return lake.outside().post(STATEMENTS, Json.write(Map.of("sql", sql)), headers);
  }

  private void problem(int status, String code, Outside.Answer answer, String inDetail) {
    soft.assertThat(answer.status() + " " + answer.json().path("code").asText())
        .as("%s", Text.shorten(answer.body(), 300))
        .isEqualTo(status + " " + code);
    soft.assertThat(answer.headers().firstValue("Content-Type").orElse(""))
        .startsWith("application/problem+json");
    soft.assertThat(answer.json().path("detail").asText()).isNotBlank().contains(inDetail);
  }
}
