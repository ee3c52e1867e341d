package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The timeout is no measure of speed: without their limit, these texts run for hours. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
  static Stream<Arguments> pathological() {
    return Stream.of(
        arguments("brackets", "SELECT " + nest("(", "1", ")", 100_000), "brackets"),
        arguments("subqueries", nest("SELECT * FROM (", "SELECT 1", ")", 101), "brackets"),
        arguments("NOT", "SELECT " + "NOT ".repeat(100_000) + "a", ""),
        arguments("signs", "SELECT " + "~".repeat(300_000) + "1", ""),
        arguments("CASE", "SELECT " + nest("CASE WHEN a THEN ", "1", " END", 20_000), ""),
        arguments("types", "SELECT CAST(a AS " + nest("ARRAY<", "INT", " >", 50_000) + ")", ""),
        arguments("a sum", "SELECT 1" + "+1".repeat(5_000), "too deeply"),
        arguments("joins", "SELECT 1 FROM t" + ",t".repeat(5_000), "too deeply"),
        arguments("comments", "SELECT 1 " + "/* ".repeat(300_000), ""),
        arguments("tokens", "SELECT 1" + ",1".repeat(500_000), "tokens"),
        arguments("digits", "SELECT " + "9".repeat(1_000_000), "fits no SQL type"),
        arguments("an exponent", "SELECT 1E999999999BD", "fits no SQL type"),
        arguments("dashes", "SELECT '" + "-".repeat(1_000_000) + "'", "would stall"),
        arguments("comment openers", "SELECT '" + "/* ".repeat(300_000) + "'", "would stall"),
        arguments(
            "doubling",
            "SELECT a LIKE ANY (" + nest("(", "1", " LIKE ANY (1, 1))", 60) + ")",
            "expanded"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pathological")
  void pathologicalSqlIsTooLargeAndTheParserGoesOn(String name, String sql, String cause) {
    assertThatThrownBy(() -> SharedParser.PARSER.read(sql))
        .isInstanceOfSatisfying(
            SqlRefusal.class,
            refusal -> {
              assertThat(refusal.reason()).isEqualTo(SqlRefusal.Reason.TOO_LARGE);
              assertThat(refusal.getMessage()).contains(cause).hasSizeLessThan(500);
            });
    assertThat(SharedParser.PARSER.read("SELECT '" + name + "' FROM t").sources())
        .containsExactly(Name.of("t"));
  }

  static Stream<Arguments> large() {
    String rows = list(10_000, i -> "(" + i + ", 'name " + i + "', -1.5, DATE '2026-01-31', NULL)");
    return Stream.of(
        arguments("10,000 rows", "INSERT INTO u VALUES " + rows + " UNION ALL TABLE t"),
        arguments(
            "10,000 rows in a subquery",
            "MERGE INTO u USING (SELECT * FROM t, (VALUES "
                + rows
                + ")) s ON a = b WHEN MATCHED THEN DELETE"),
        arguments(
            "10,000 rows of 11 columns",
            "INSERT INTO u VALUES "
                + list(10_000, i -> "(1" + ",'a'".repeat(10) + ")")
                + " UNION ALL TABLE t"),
        arguments("20,000 keys", "SELECT * FROM t WHERE a IN (" + list(20_000, i -> "" + i) + ")"),
        arguments("3,000 conditions", "SELECT * FROM t WHERE a = 0" + " OR a = 1".repeat(3_000)),
        arguments("500 unions", "SELECT a FROM t" + " UNION ALL SELECT a FROM t".repeat(500)),
        arguments("30 subqueries", nest("SELECT * FROM (", "SELECT * FROM t", ")", 30)),
        arguments("a long string", "SELECT '" + "x".repeat(1_000_000) + "' FROM t"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("large")
  void largeOrdinarySqlIsRead(String name, String sql) {
    assertThat(SharedParser.PARSER.read(sql).sources()).as(name).containsExactly(Name.of("t"));
  }

  @Test
  void aMistakeAtTheEndOfALongStatementIsLocated() {
    String sql = "INSERT INTO t VALUES " + list(10_000, i -> "(" + i + ", 'a')") + "(";
    assertThatThrownBy(() -> SharedParser.PARSER.read(sql)).hasMessageContaining("at line 10000,");
  }

  @Test
  void aMessageStaysShortAndOnOneLine() {
    String sql = "SELECT 1 1 '\u001b[2J\n" + "x".repeat(500_000) + "'";
    for (String text : List.of(sql, sql.replace("1 1", "DATE"))) {
      assertThatThrownBy(() -> SharedParser.PARSER.read(text))
          .isInstanceOf(SqlRefusal.class)
          .message()
          .hasSizeLessThan(500)
          .doesNotContain("\n", "\u001b");
    }
  }

  private static String nest(String before, String core, String after, int depth) {
    return before.repeat(depth) + core + after.repeat(depth);
  }

  private static String list(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(",\n"));
  }
}
