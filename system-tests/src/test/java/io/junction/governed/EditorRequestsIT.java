package io.junction.governed;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.JunctionClient;
import io.junction.client.QueryFilter;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Position;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What an editor asks for, as far as it depends on the real Spark and the routes. */
@SideBySide
class EditorRequestsIT extends Governed {
  private static final Map<String, Object> VALUES =
      Map.of("s", "😀😀😀\n'😀", "ids", List.of(1, -2), "none", List.of());

  @Test
  void errorsAreAtTheirPlaceInTheCallersText() {
    failsAt(StatementRequest.of("SELECT '😀', :s,nope").withParameters(VALUES), "nope");
    failsAt(
        StatementRequest.of("SELECT id IN (:none),\n id IN (:ids), '😀', 7 / id FROM range(1)")
            .withParameters(VALUES),
        "7 / id");
    StatementError inScript =
        failsAt(
            StatementRequest.script(
                    "CREATE TABLE t (s STRING);\n/* 😀 */ USE default; UPDATE t SET s = :s WHERE nope")
                .withParameters(VALUES),
            "nope");
    soft.assertThat(inScript.statement()).isEqualTo(3);

    String script = "SELECT 1;\nSELECT '😀'; SELECT * FROM nope";
    JsonNode problem =
        lake.outside()
            .post("/v1/statements", Json.write(Map.of("sql", script, "script", true)))
            .json();
    for (JsonNode place : List.of(problem, problem.path("error"))) {
      soft.assertThat(new Position(place.path("line").asInt(), place.path("column").asInt()))
          .isEqualTo(positionOf("nope", script));
      soft.assertThat(place.path("statement").asInt()).isEqualTo(3);
    }

    // An erasure's DELETE is Junction's text.
    runs("CREATE TABLE people (id INT)");
    JsonNode unplaced =
        lake.outside().post("/v1/tables/people/erase", "{\"where\": \"id = :id\"}").json();
    soft.assertThat(unplaced.path("detail").asText()).contains("no value for :id");
    soft.assertThat(unplaced.has("line")).isFalse();
  }

  @Test
  void listsSelectTheRightRowsAlsoWhenEmpty() {
    runs("CREATE TABLE t AS SELECT * FROM VALUES (1, 'a'), (-2, 'b'), (NULL, 'c') AS v(id, s)");
    String counts =
        """
        SELECT count_if(id IN (:ids)), count_if(id IN (:none)), count_if(id NOT IN (:none)),
          count_if(NOT id IN (:none)), count_if(s IN (:texts)), size(:ids) FROM t
        """;
    Map<String, Object> values =
        Map.of("ids", List.of(1, -2), "none", List.of(), "texts", List.of("a", "') OR ('1' = '1"));
    answer(lake.client(), StatementRequest.of(counts).withParameters(values))
        .containsExactly("2|0|3|3|1|2");

    String writes =
        """
        DELETE FROM t WHERE id IN (:none);
        MERGE INTO t USING (SELECT 'c' k) u ON s = k WHEN MATCHED AND id NOT IN (:none) THEN UPDATE SET id = 3;
        DELETE FROM t WHERE s IN (:texts)
        """;
    succeeded(lake.client(), StatementRequest.script(writes).withParameters(values));
    stored("t").containsExactlyInAnyOrder("-2|b", "3|c");
  }

  @Test
  void aListIsInsertedAsAnArrayAndBelongsToItsKey() {
    runs("CREATE TABLE t (a ARRAY<BIGINT>, s ARRAY<STRING>, b BOOLEAN)");
    JunctionClient client = lake.client();
    StatementRequest insert = StatementRequest.of("INSERT INTO t VALUES (:ids, :none, :item1)");
    StatementRequest first =
        insert.withParameters(Map.of("ids", List.of(1, -2), "none", List.of(), "item1", true));
    StatementRequest other =
        insert.withParameters(Map.of("ids", List.of(1, -3), "none", List.of(), "item1", true));

    soft.assertThat(client.run(first, "k").engine()).isEqualTo(Statement.WORKER_ENGINE);
    soft.assertThat(client.run(first, "k").replayed()).isTrue();
    refused(ErrorCode.IDEMPOTENCY_CONFLICT, "another list", () -> client.run(other, "k"));
    // A time zone sends it to Spark.
    soft.assertThat(succeeded(client, first.inTimeZone(ZoneId.of("Asia/Tokyo"))).engine())
        .startsWith("Spark");
    answer("SELECT to_json(a), size(s), b FROM t")
        .containsExactly("[1,-2]|0|true", "[1,-2]|0|true");

    List<Integer> most = IntStream.range(0, 10_000).boxed().toList();
    String count = "SELECT count(*) FROM range(20000) WHERE id IN (?)";
    answer(client, StatementRequest.of(count).withParameters(List.of(most)))
        .containsExactly("10000");
  }

  @Test
  void aTimeZoneHoldsForLiteralsFunctionsAndListsButNotForResults() {
    String sql =
        "SELECT hour(TIMESTAMP '2026-01-31 00:00:00Z') h, TIMESTAMP '2026-01-31 09:00:00' t, TIMESTAMP '2026-01-31 00:00:00Z' IN (:at) i";
    String list = "at:LIST=[{\"type\": \"TIMESTAMP\", \"value\": \"2026-01-31T09:00:00\"}]";

    Outside.Exit exit =
        lake.outside().cli("sql", sql, "-p", list, "--time-zone", "Asia/Tokyo", "--format", "csv");

    soft.assertThat(exit.out().lines())
        .as(exit.err())
        .containsExactly("h,t,i", "9,2026-01-31T00:00:00Z,true");
  }

  @Test
  void aScriptThatWritesChecksTheRowsPastMaxRowsAndItsStatementsShowItsUndo() {
    runs("CREATE TABLE t (id INT)");
    JunctionClient client = lake.client();
    String script =
        "INSERT INTO t VALUES (%1$s); SELECT assert_true(id < %1$s) FROM range(0, 99, 1, 1)";

    Statement failed =
        client.run(StatementRequest.script(script.formatted(50)).withMaxRows(3), null);
    Statement passed =
        succeeded(client, StatementRequest.script(script.formatted(99)).withMaxRows(3));

    soft.assertThat(failed.state()).isEqualTo(State.FAILED);
    stored("t").containsExactly("99");
    QueryResult cut = requireNonNull(passed.result());
    soft.assertThat(cut.rows()).hasSize(3);
    soft.assertThat(cut.truncated()).isTrue();

    UUID undo = client.undo(passed.id()).orThrow().id();
    soft.assertThat(requireNonNull(passed.statements()))
        .extracting(part -> client.get(part.id(), Duration.ZERO).undoneBy())
        .containsExactly(undo, null);
  }

  @Test
  void maxRowsCutsOnlyTheResult() {
    StatementRequest endless =
        StatementRequest.of("SELECT id FROM range(0, 1000000000000, 1, 1)").withMaxRows(3);
    answer(lake.client(), StatementRequest.script("USE default; " + endless.sql()).withMaxRows(2))
        .containsExactly("0", "1");
    QueryResult cut = requireNonNull(succeeded(lake.client(), endless).result());
    soft.assertThat(cut.rows()).hasSize(3);
    soft.assertThat(cut.totalRows()).isEqualTo(3L);
    soft.assertThat(cut.truncated()).isTrue();

    // A check that stopped at max_rows would let the script go on.
    String check = "SELECT assert_true(id < 50) FROM range(0, 99, 1, 1); SELECT 1";
    soft.assertThat(lake.client().run(StatementRequest.script(check).withMaxRows(3), null).state())
        .isEqualTo(State.FAILED);
  }

  @Test
  void anOwnerFindsAndCancelsAnothersQuery() {
    runs("CREATE TABLE t (id INT)");
    JunctionClient ana = lake.user("ana", "member");
    soft.assertThat(ana.catalog().tables(TableFilter.ALL).toList()).isEmpty();
    soft.assertThat(lake.client().catalog().tables(TableFilter.ALL.withColumns()).toList())
        .containsExactly(
            new TablePage.Entry(
                "main.default.t",
                "table",
                "main",
                "default",
                "t",
                List.of(new QueryResult.Column("id", "INT"))));
    soft.assertThat(ana.catalog().schemas()).hasSize(1);

    String sql = "SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 1)";
    StatementRequest endless = StatementRequest.of(sql).withTimeout(Duration.ofMinutes(1));
    Statement runaway = ana.submit(endless, null, Duration.ZERO);
    JunctionClient bo = lake.user("bo", "editor");
    soft.assertThat(bo.queries(QueryFilter.ALL).toList()).isEmpty();
    refused(ErrorCode.NOT_FOUND, "bo's cancel", () -> bo.cancel(runaway.id()));

    List<Statement> running = lake.client().queries(QueryFilter.RUNNING).toList();
    assertThat(running).extracting(Statement::id).containsExactly(runaway.id());
    soft.assertThat(lake.client().cancel(runaway.id()).state()).isEqualTo(State.CANCELLED);
    soft.assertThat(lake.outside().get("/v1/statements?kind=query&table=t").status())
        .isEqualTo(400);
  }

  private StatementError failsAt(StatementRequest request, String word) {
    StatementError error = requireNonNull(lake.client().run(request, null).error(), request.sql());
    Position expected = positionOf(word, request.sql());
    soft.assertThat(error.position()).as("%s", error).isEqualTo(expected);
    soft.assertThat(error.message()).contains(" at " + expected);
    return error;
  }

  private static Position positionOf(String word, String sql) {
    String[] lines = sql.substring(0, sql.indexOf(word)).split("\n", -1);
    String last = lines[lines.length - 1];
    return new Position(lines.length, last.codePointCount(0, last.length()) + 1);
  }
}
