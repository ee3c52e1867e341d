package io.junction.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.junction.sql.facts.Argument;
import io.junction.sql.facts.Evaluation;
import io.junction.sql.facts.TableColumns;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The timeout is no measure of speed: without their limit, some of these run for hours. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EvaluationTest {
  private static final SqlParser PARSER = SharedParser.PARSER;

  private static final TableColumns TABLE =
      table(
          NestedField.required(1, "id", Types.LongType.get()),
          NestedField.optional("s")
              .withId(2)
              .ofType(Types.StringType.get())
              .withWriteDefault(Literal.of("unset"))
              .build(),
          NestedField.optional(3, "d", Types.DecimalType.of(9, 2)),
          NestedField.optional(4, "at", Types.TimestampType.withZone()),
          NestedField.optional(5, "l", Types.ListType.ofOptional(6, Types.DoubleType.get())));

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
"""
VALUES (1, 'a', 1.005, DATE '1970-01-02', NULL)          # [[1, a, 1.01, 86400000000, null]]
(S, id) VALUES (7, 2.9), (NULL, 3)                       # [[2, 7, null, null, null], [3, null, null, null, null]]
(id) VALUES 4                                            # [[4, unset, null, null, null]]
(id, at) VALUES (1, CAST('1970-01-01 01:00' AS TIMESTAMP)) # [[1, unset, null, 3600000000, null]]
(id, s, l) VALUES (2 * 3, DEFAULT, array(1, NULL))       # [[6, unset, null, null, [1.0, null]]]
(id, s) VALUES (1, CAST(struct(1 AS x, (2, 3)) AS STRING)) # [[1, {1, {2, 3}}, null, null, null]]
(id, s) VALUES (1, current_user() || '!')                # [[1, ana!, null, null, null]]
PARTITION (d = NULL) (id) VALUES (1)                     # [[1, unset, null, null, null]]
PARTITION (d = '1.5') (id) VALUES (1)                    # [[1, unset, 1.50, null, null]]
""")
  void rowsAreFittedToTheTable(String rest, String rows) {
    // The second finds no plan kept, and the projection of the first.
    assertThat(rows("INSERT INTO t " + rest)).hasToString(rows);
    assertThat(rows("INSERT INTO t " + rest)).hasToString(rows);
  }

  @Test
  void aKeptProjectionServesOnlyItsOwnColumnsAndTable() {
    assertThat(rows("INSERT INTO t (id, d) VALUES (1, 2)").get(0)).startsWith(1L);
    assertThat(rows("INSERT INTO t (d, id) VALUES (1, 2)").get(0)).startsWith(2L);

    TableColumns other =
        table(
            NestedField.optional(1, "d", Types.StringType.get()),
            NestedField.optional(2, "id", Types.IntegerType.get()));
    assertThat(
            rowsOf(
                PARSER.evaluate(
                    "INSERT INTO t (d, id) VALUES (1, 2)", Map.of(), Map.of(), other, "ana")))
        .containsExactly(List.of("1", 2));
  }

  @Test
  void parametersStayValues() {
    String text = "'), (2, 'x\\";
    Map<String, Argument> arguments =
        Map.of(
            "p1", new Argument("integer", -1),
            "p2", new Argument("string", text),
            "p3", new Argument("decimal(3,2)", new BigDecimal("0.10")),
            "p4", new Argument("timestamp", -1L),
            "p5", new Argument("void", null));

    Evaluation evaluation =
        PARSER.evaluate("INSERT INTO t VALUES (3-?,?,?,?,?)", Map.of(), arguments, TABLE, "ana");

    assertThat(rowsOf(evaluation))
        .containsExactly(Arrays.asList(4L, text, new BigDecimal("0.10"), -1L, null));
  }

  @Test
  void aListIsAnArray() {
    Map<String, Argument> items =
        Map.of("a", new Argument("integer", 1), "b", new Argument("integer", -2));
    String sql = "INSERT INTO t (id, l) VALUES (1, :l)";

    Evaluation evaluation =
        PARSER.evaluate(sql, Map.of("l", List.of("a", "b")), items, TABLE, "ana");

    assertThat(rowsOf(evaluation))
        .containsExactly(Arrays.asList(1L, "unset", null, null, List.of(1.0, -2.0)));
  }

  @Test
  void aLiteralForNowIsNotTakenFromAnEarlierParse() {
    String sql = "INSERT INTO t (id, at) VALUES (1, TIMESTAMP 'now')";
    assertThat(PARSER.read(sql).literalRows()).isTrue();
    long before = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());

    assertThat((Long) rows(sql).get(0).get(3)).isGreaterThanOrEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(id) VALUES (NULL)",
        "(id) VALUES ('1')",
        "(id) VALUES (1), (2, 3)",
        "(id) VALUES (1 / 0)",
        "(id) VALUES (CAST('x' AS INT))",
        "(id) VALUES (CAST(X'01' AS INT))",
        "(id, d) VALUES (1, 9999999.995)",
        "(id, missing) VALUES (1, 2)",
        "(s) VALUES ('a')",
        "(id, s) VALUES (1, CAST(X'FF' AS STRING))",
        "PARTITION (s = 'a') (id) VALUES (1)"
      })
  void whatFailsIsLeftToTheEngine(String rest) {
    assertThat(PARSER.read("INSERT INTO t " + rest).literalRows()).isTrue();
    assertThat(evaluate("INSERT INTO t " + rest)).isInstanceOf(Evaluation.Declined.class);
  }

  static Stream<Arguments> unbounded() {
    String tiny = "'1e-999999999'";
    return Stream.of(
        arguments("repeat", value("repeat('x', 2000000000)")),
        arguments("a format", value("to_date('1', 'y')")),
        arguments("a subquery", value("(SELECT 1)")),
        arguments("a catalog's function", value("system.array(1)")),
        arguments("an exponent", value("CAST(" + tiny + " AS DECIMAL)")),
        arguments("other digits", value("CAST('1e-" + "٩".repeat(9) + "' AS DECIMAL)")),
        arguments("digits", value("CAST('" + "9".repeat(500_000) + "' AS DECIMAL)")),
        arguments("a nested exponent", value("CAST(array(" + tiny + ") AS ARRAY<DECIMAL>)")),
        arguments("a joined exponent", value("CAST('1e-9' || '99999999' AS DECIMAL)")),
        arguments("bytes", value("CAST(CAST(X'31652D393939393939393939' AS STRING) AS DECIMAL)")),
        arguments("a partition", "INSERT INTO t PARTITION (d = " + tiny + ") (id) VALUES (1)"),
        arguments("depth", value("array(".repeat(11) + "1" + ")".repeat(11))),
        arguments("width", value("array(1" + ",1".repeat(5000) + ")")),
        arguments("columns", "INSERT INTO t VALUES (1" + ",1".repeat(1000) + ")"),
        arguments("a field's name", value("named_struct('" + "n".repeat(50_000) + "', 1)")),
        arguments("a type's name", value("CAST(NULL AS STRUCT<" + "n".repeat(50_000) + ": INT>)")),
        arguments("many calls", "INSERT INTO t VALUES (1)" + ",(1, now())".repeat(11_000)),
        arguments("an overwrite", "INSERT OVERWRITE t (id) VALUES (1)"),
        arguments("a query", "INSERT INTO t (id) VALUES (1) LIMIT 0"),
        arguments("EXPLAIN", "EXPLAIN INSERT INTO t (id) VALUES (1)"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("unbounded")
  void whatIsNotKnownToBeCheapIsNotEvaluated(String name, String sql) {
    assertThat(PARSER.read(sql).literalRows()).isFalse();
    assertThat(evaluate(sql)).isEqualTo(new Evaluation.Declined("It is not on the allow-list"));
  }

  @Test
  void parametersAreHeldToTheSameBounds() {
    Map<String, Argument> tiny = Map.of("p", new Argument("string", "1e-999999999"));
    assertThat(PARSER.evaluate(value("CAST(:p AS DECIMAL)"), Map.of(), tiny, TABLE, "ana"))
        .isEqualTo(new Evaluation.Declined("It is not on the allow-list"));

    Map<String, Argument> large = Map.of("p", new Argument("string", "x".repeat(500_000)));
    String repeated = "INSERT INTO t (id, s) VALUES (1, :p)" + ", (1, :p)".repeat(10_000);
    assertThat(PARSER.evaluate(repeated, Map.of(), large, TABLE, "ana"))
        .isEqualTo(new Evaluation.Declined("The parameters make the text too long"));
  }

  @Test
  void aShortTextCannotFillTheHeapWithDefaults() {
    TableColumns table =
        table(
            NestedField.optional(1, "id", Types.IntegerType.get()),
            NestedField.optional("s")
                .withId(2)
                .ofType(Types.StringType.get())
                .withWriteDefault(Literal.of("x".repeat(100_000)))
                .build());
    String sql = "INSERT INTO t (id) VALUES " + String.join(",", Collections.nCopies(10_000, "1"));

    assertThat(PARSER.evaluate(sql, Map.of(), Map.of(), table, "ana").toString())
        .contains("too much memory");
  }

  @Test
  void theLargestStatementIsEvaluated() {
    String values =
        IntStream.range(0, 17_000)
            .mapToObj(i -> "(cast(" + i + " as int),'n',-1.5)")
            .collect(joining(","));

    assertThat(rows("INSERT INTO t (id, s, d) VALUES " + values))
        .hasSize(17_000)
        .last()
        .isEqualTo(Arrays.asList(16_999L, "n", new BigDecimal("-1.50"), null, null));
  }

  private static String value(String expression) {
    return "INSERT INTO t (id, s) VALUES (1, " + expression + ")";
  }

  private static TableColumns table(NestedField... columns) {
    return new TableColumns(SchemaParser.toJson(new Schema(columns)), List.of("d"));
  }

  private static Evaluation evaluate(String sql) {
    return PARSER.evaluate(sql, Map.of(), Map.of(), TABLE, "ana");
  }

  private static List<List<Object>> rows(String sql) {
    return rowsOf(evaluate(sql));
  }

  private static List<List<Object>> rowsOf(Evaluation evaluation) {
    assertThat(evaluation).isInstanceOf(Evaluation.Rows.class);
    return ((Evaluation.Rows) evaluation).rows();
  }
}
