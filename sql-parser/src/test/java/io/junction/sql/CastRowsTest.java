package io.junction.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.CastRows;
import io.junction.sql.facts.Evaluation;
import io.junction.sql.facts.Facts;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.TableColumns;
import io.junction.sql.facts.Verb;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A long INSERT of casts, as dbt sends for a seed, is read without being parsed whole. */
class CastRowsTest {
  private static final SqlParser PARSER = SharedParser.PARSER;
  private static final String HEAD = "/* 😀 */ insert into s.t -- values (\n";

  /** With a long string, so that few tokens make a long text. */
  private static final String FEW_LONG_ROWS = rows(300, "x".repeat(1000));

  @Test
  void rowsBeyondTheLimitOfTokensAreCutWhereOneEnds() {
    String rows = rows(40_000, "😀 \\'), (");
    String sql = HEAD + "values\n" + rows + " ; -- end";

    Facts facts = PARSER.read(sql);

    assertThat(facts.verb()).isEqualTo(Verb.INSERT);
    assertThat(facts.target()).isEqualTo(Name.of("s", "t"));
    CastRows cut = requireNonNull(facts.castRows());
    assertThat(cut.head(sql)).isEqualTo(HEAD);
    assertThat(cut.clauses(sql)).hasSizeGreaterThan(20);
    String joined = cut.clauses(sql).stream().map(c -> c.substring(7)).collect(joining(", "));
    assertThat(joined.equals(rows)).as("the groups are all the rows").isTrue();
  }

  @Test
  void theWorkerEvaluatesEveryGroup() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "s", Types.StringType.get()));
    TableColumns table = new TableColumns(SchemaParser.toJson(schema), List.of());
    String sql = "INSERT INTO t VALUES " + rows(6000, "name");
    assertThat(PARSER.read(sql).castRows()).isNotNull();

    Evaluation.Rows rows = (Evaluation.Rows) PARSER.evaluate(sql, Map.of(), Map.of(), table, "ana");

    assertThat(rows.rows())
        .isEqualTo(IntStream.range(0, 6000).mapToObj(i -> Arrays.asList(-1L * i, "name")).toList());
    String bad = sql + ", (cast('one' as bigint), cast(NULL as string))";
    assertThat(PARSER.evaluate(bad, Map.of(), Map.of(), table, "ana"))
        .isInstanceOf(Evaluation.Declined.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ", (cast((SELECT 1 FROM secret) as bigint), cast('a' as string))",
        ", (cast(1 as bigint), cast('a' as string) || (TABLE secret))",
        ", (cast(1 as bigint), cast('a' as string)) UNION ALL TABLE secret"
      })
  void aLastRowThatDoesMoreIsParsed(String tail) {
    Facts facts = PARSER.read("INSERT INTO t VALUES " + FEW_LONG_ROWS + tail);
    assertThat(facts.castRows()).isNull();
    assertThat(facts.sources()).containsExactly(Name.of("secret"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ", (cast(1 as double), cast('a' as string))",
        ", (cast(1 as bigint))",
        ", (cast(:n as bigint), cast('a' as string))"
      })
  void rowsThatDifferAreNotCut(String tail) {
    assertThat(PARSER.read("INSERT INTO t VALUES " + FEW_LONG_ROWS + tail).castRows()).isNull();
  }

  @Test
  void valuesInAQueryAreNotCut() {
    assertThat(
            PARSER.read("INSERT INTO t SELECT max(col1) FROM VALUES " + FEW_LONG_ROWS).castRows())
        .isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "; DROP TABLE t",
        ",",
        " /* open",
        ", (cast(1E999999999BD as bigint), cast('a' as string))"
      })
  void aBadEndIsRefused(String tail) {
    assertThatThrownBy(() -> PARSER.read("INSERT INTO t VALUES " + FEW_LONG_ROWS + tail))
        .isInstanceOf(SqlRefusal.class);
  }

  @Test
  void noOtherTextOfThatLengthIsParsed() {
    String padding = "/**/ ".repeat(300_000);
    for (String sql :
        List.of(
            "CALL p() -- VALUES (CAST\n" + padding,
            "INSERT INTO t " + padding + "VALUES " + FEW_LONG_ROWS,
            "INSERT INTO t VALUES "
                + FEW_LONG_ROWS
                + ", ("
                + padding
                + rows(1, "a").substring(1))) {
      assertThatThrownBy(() -> PARSER.read(sql)).hasMessageContaining("1 MiB");
    }
  }

  private static String rows(int count, String text) {
    return IntStream.range(0, count)
        .mapToObj(i -> "(cast(-" + i + ".0 as bigint), cast('" + text + "' as string))")
        .collect(joining(", "));
  }
}
