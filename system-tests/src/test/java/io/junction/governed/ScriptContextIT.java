package io.junction.governed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Parameter;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** USE, SET and temporary views in scripts, and a request's time zone. */
@SystemTest
@SuppressWarnings("NullAway.Init")
class ScriptContextIT {
  Lake lake;

  @Test
  void theyHoldUntilTheScriptEnds() {
    Statement script =
        run(
            StatementRequest.script(
                    """
                    CREATE SCHEMA s; USE s; CREATE TABLE t (id INT);
                    CREATE TEMPORARY VIEW v AS SELECT id + 1 AS id FROM t;
                    SET spark.sql.ansi.enabled = false;
                    INSERT INTO t VALUES (CAST('x' AS INT)), (:one);
                    RESET; USE default;
                    INSERT INTO s.t SELECT * FROM v WHERE id IS NOT NULL;
                    DROP VIEW v;
                    SET spark.sql.ansi.enabled
                    """)
                .withParameters(Map.of("one", 1)));

    assertThat(lake.client().rows(script.orThrow()).map(row -> row.get(1).asText()))
        .containsExactly("true");
    assertThat(lake.rows("s.t")).containsExactlyInAnyOrder("NULL", "1", "2");
    assertThat(script.statements())
        .extracting(Statement.Part::verb)
        .containsSubsequence("USE", "CREATE TEMPORARY VIEW", "SET", "RESET", "DROP TEMPORARY VIEW");
    assertThatThrownBy(() -> lake.sql("USE s")).hasMessageContaining("verb-not-allowed");
  }

  @Test
  void aFaultNamesItsStatement() {
    Map.of(
            "SELECT 1; SET spark.sql.shuffle.partitions = 1", "spark.sql.shuffle.partitions",
            "SELECT 1; USE nowhere", "nowhere",
            "SELECT 1; CREATE TEMPORARY VIEW v AS SELECT * FROM nowhere", "nowhere",
            "SELECT 1; CREATE TEMPORARY VIEW v AS SELECT nothing", "nothing")
        .forEach(
            (sql, cause) ->
                assertThatThrownBy(() -> run(StatementRequest.script(sql)).orThrow(), sql)
                    .hasMessageContainingAll("Statement 2", cause));
    String large = "CREATE TEMPORARY VIEW v AS SELECT '%s' AS a".formatted("a".repeat(100_000));
    assertThatThrownBy(() -> run(StatementRequest.script(large + "; RESET".repeat(400))))
        .hasMessageContaining("32 MiB");
  }

  @Test
  void aRequestHasATimeZone() {
    lake.ok("CREATE TABLE t (at TIMESTAMP)");
    StatementRequest insert =
        StatementRequest.of("INSERT INTO t VALUES (TIMESTAMP '2026-01-01 01:00:00'), (?)")
            .inTimeZone(ZoneId.of("Europe/Paris"));

    run(insert.withParameters(List.of(new Parameter("TIMESTAMP", "2026-07-01 02:00:00"))))
        .orThrow();
    run(insert.withParameters(List.of(Instant.parse("2026-10-25T00:30:00Z")))).orThrow();

    assertThat(lake.query("SELECT DISTINCT CAST(at AS STRING) FROM t"))
        .containsExactlyInAnyOrder(
            "2026-01-01 00:00:00", "2026-07-01 00:00:00", "2026-10-25 00:30:00");
    assertThatThrownBy(
            () -> run(insert.withParameters(List.of(Instant.parse("2026-10-25T01:30:00Z")))))
        .hasMessageContaining("Europe/Paris has twice");
  }

  private Statement run(StatementRequest request) {
    return lake.client().run(request, null);
  }
}
