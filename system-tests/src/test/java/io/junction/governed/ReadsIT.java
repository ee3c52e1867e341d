package io.junction.governed;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Parameter;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Alone;
import io.junction.lab.Outside;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Results, pages, parameters, and queries that take long. */
@Alone
class ReadsIT extends Governed {
  /** Takes every task slot of Spark for hours, unless it is stopped. */
  private static final String ENDLESS =
      "SELECT max(hash(id)) FROM range(0, 1000000000000000, 1, 256)";

  @Test
  void everyTypeHasAnExactJsonForm() {
    List<String[]> types =
        """
        true => BOOLEAN => true
        -128Y => TINYINT => -128
        32767S => SMALLINT => 32767
        2147483647 => INT => 2147483647
        9007199254740993 => BIGINT => "9007199254740993"
        0.1F => FLOAT => 0.1
        1.7976931348623157E308 => DOUBLE => 1.7976931348623157E+308
        double('NaN') => DOUBLE => "NaN"
        float('-inf') => FLOAT => "-Infinity"
        CAST(0.00000001 AS DECIMAL(38, 10)) => DECIMAL(38,10) => "0.0000000100"
        concat('é🧾', chr(0), '"') => STRING => "é🧾\\u0000\\""
        'a' COLLATE UTF8_LCASE => STRING COLLATE UTF8_LCASE => "a"
        X'00FF' => BINARY => "AP8="
        DATE '0001-01-01' => DATE => "0001-01-01"
        TIMESTAMP '1969-12-31 23:59:59.999999+02:00' => TIMESTAMP => "1969-12-31T21:59:59.999999Z"
        TIMESTAMP_NTZ '2026-01-31 10:00:00' => TIMESTAMP_NTZ => "2026-01-31T10:00:00"
        INTERVAL '1-2' YEAR TO MONTH => INTERVAL YEAR TO MONTH => "P1Y2M"
        INTERVAL '1 02:03:04.5' DAY TO SECOND => INTERVAL DAY TO SECOND => "PT26H3M4.5S"
        make_interval(0, 1, 0, 2, 3) => INTERVAL => "P1M2DT3H"
        NULL => VOID => null
        CAST(NULL AS DATE) => DATE => null
        array(1L, NULL) => ARRAY<BIGINT> => ["1",null]
        map('k', array(DATE '2026-01-31')) => MAP<STRING, ARRAY<DATE>> => {"k":["2026-01-31"]}
        map(1, 'a') => MAP<INT, STRING> => [{"key":1,"value":"a"}]
        named_struct('a', if(true, 1.5, NULL)) => STRUCT<a: DECIMAL(2,1) NOT NULL> => {"a":"1.5"}
        parse_json('{"a":[1]}') => VARIANT => "{\\"a\\":[1]}"
        """
            .lines()
            .map(line -> line.split(" => ", -1))
            .toList();

    QueryResult result =
        requireNonNull(
            lake.ok(types.stream().map(t -> t[0] + " AS c").collect(joining(", ", "SELECT ", "")))
                .result());

    for (int i = 0; i < types.size(); i++) {
      soft.assertThat(result.columns().get(i).type().replace(" NOT NULL", ""))
          .isEqualTo(types.get(i)[1].replace(" NOT NULL", ""));
      soft.assertThat(Json.write(result.rows().get(0).get(i)))
          .as("%s", types.get(i)[0])
          .isEqualTo(types.get(i)[2]);
    }
    QueryResult empty = requireNonNull(lake.ok("SELECT id FROM range(0)").result());
    soft.assertThat(empty)
        .isEqualTo(
            new QueryResult(List.of(new QueryResult.Column("id", "BIGINT")), List.of(), null));
  }

  /** The end is recorded so slowly that a heartbeat would meet it. */
  @Test
  void aComparisonThatEndsIsNotTakenForCancelled() throws SQLException {
    Statement write = lake.ok("CREATE TABLE t AS SELECT 7 AS id");
    try (Connection connection = lake.jdbc();
        var sql = connection.createStatement()) {
      sql.execute(
          """
          CREATE FUNCTION public.end_slowly() RETURNS trigger LANGUAGE plpgsql AS $$
          BEGIN PERFORM pg_sleep(1); RETURN NEW; END $$;
          CREATE TRIGGER end_slowly BEFORE UPDATE ON junction.queries FOR EACH ROW
            WHEN (NEW.state = 'succeeded') EXECUTE FUNCTION public.end_slowly()
          """);
      try {
        assertThat(lake.client().changes(write.id(), null))
            .map(page -> Json.write(page.rows()))
            .containsExactly("[[\"insert\",7]]");
      } finally {
        sql.execute("DROP FUNCTION public.end_slowly CASCADE");
      }
    }
  }

  @Test
  void parametersKeepTheirOrderTypeAndValue() {
    List<Parameter> values =
        List.of(
            new Parameter("STRING", "'); DROP TABLE t; -- \\ :a ? ${env:HOME}"),
            new Parameter("BOOLEAN", "true"),
            new Parameter("TINYINT", "-1"),
            new Parameter("SMALLINT", "2"),
            new Parameter("INT", "3"),
            new Parameter("BIGINT", "9007199254740993"),
            new Parameter("FLOAT", "0.1"),
            new Parameter("DOUBLE", "NaN"),
            new Parameter("DECIMAL(20,2)", "123456789012345678.90"),
            new Parameter("DATE", "2026-01-31"),
            new Parameter("TIMESTAMP", "2026-01-31T10:00:00.000001Z"),
            new Parameter("TIMESTAMP_NTZ", "2026-01-31T10:00:00"),
            new Parameter("BINARY", "AP8="),
            new Parameter("DATE", null),
            new Parameter("DECIMAL(5,2)", null));
    String markers =
        IntStream.range(0, values.size()).mapToObj(i -> "? AS c" + i).collect(joining(", "));
    String row = values.stream().map(p -> String.valueOf(p.value())).collect(joining("|"));

    StatementRequest select = StatementRequest.of("SELECT " + markers).withParameters(values);
    soft.assertThat(requireNonNull(succeeded(lake.client(), select).result()).columns())
        .extracting(QueryResult.Column::type)
        .containsExactlyElementsOf(values.stream().map(Parameter::type).toList());
    succeeded(lake.client(), select.withSql("CREATE TABLE t AS SELECT " + markers));
    succeeded(lake.client(), select.withSql("INSERT INTO t VALUES (?" + ", ?".repeat(14) + ")"));
    answer("TABLE t").containsExactly(row, row);

    String body =
        """
        {"sql": "UPDATE t SET c4 = c4 + :n, c0 = :text, c1 = :none WHERE c9 = :day AND c8 = :exact",
         "parameters": {"n": 10, "text": "x", "none": null, "exact": 123456789012345678.90,
                        "day": {"type": "DATE", "value": "2026-01-31"}}}
        """;
    soft.assertThat(lake.outside().post("/v1/statements", body).body()).contains("committed");
    soft.assertThat(lake.rows("t", "c0, c1, c4")).containsExactly("x|NULL|13", "x|NULL|13");
    for (Parameter wrong :
        List.of(
            new Parameter("DATE", "soon"),
            new Parameter("TINYINT", "300"),
            new Parameter("DECIMAL(3,1)", "1.25"),
            new Parameter("BLOB", null))) {
      StatementRequest request = StatementRequest.of("SELECT ?").withParameters(List.of(wrong));
      refused(ErrorCode.INVALID_REQUEST, wrong.type(), () -> lake.client().run(request, null))
          .contains(wrong.type());
    }
  }

  @Test
  void pagesDoNotShiftUnderAWrite() {
    runs("CREATE TABLE t AS SELECT id FROM range(2500)");
    Statement query = lake.ok("SELECT id FROM t ORDER BY id");

    runs("DELETE FROM t WHERE id % 2 = 0");

    assertThat(lake.client().pages(query)).hasSize(3);
    assertThat(lake.client().rows(query).map(row -> row.get(0).asInt()))
        .containsExactlyElementsOf(IntStream.range(0, 2500).boxed().toList());
  }

  @Test
  void aSlowQueryAnswers202AndStopsOnCancelOrTimeout() {
    Outside.Answer accepted =
        lake.outside()
            .post("/v1/statements", Json.write(Map.of("sql", ENDLESS, "wait_seconds", 1)));
    assertThat(accepted.status()).isEqualTo(202);
    UUID id = UUID.fromString(accepted.json().path("id").asText());
    soft.assertThat(lake.client().cancel(id).state()).isEqualTo(State.CANCELLED);

    Statement late =
        lake.client().run(StatementRequest.of(ENDLESS).withTimeout(Duration.ofSeconds(1)), null);
    soft.assertThat(late.state()).isEqualTo(State.FAILED);
    soft.assertThat(requireNonNull(late.error()).code()).isEqualTo(ErrorCode.TIMEOUT);
    // Had either gone on in Spark, this would find no slot.
    answer(
            lake.client(),
            StatementRequest.of("SELECT count(*) FROM range(9)")
                .withTimeout(Duration.ofSeconds(60)))
        .containsExactly("9");
  }

  @Test
  void aMillionRowsPageThroughTheWorker() {
    Statement query = lake.ok("SELECT id, md5(string(id)), id / 7 FROM range(1000000)");

    AtomicLong expected = new AtomicLong();
    long outOfPlace =
        lake.client()
            .rows(query)
            .filter(row -> row.get(0).asLong() != expected.getAndIncrement())
            .count();

    assertThat(outOfPlace).isZero();
    assertThat(expected).hasValue(1_000_000);
  }
}
