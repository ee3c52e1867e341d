package io.junction.sql.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.SqlRefusal;
import java.time.Duration;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final String SQL = "SELECT a + 1, CASE WHEN b THEN c END FROM t WHERE d IN (1, 2)";

  @BeforeAll
  static void silenceSpark() {
    EngineLog.silence();
  }

  @Test
  void aSpentAllowanceStopsTheParse() {
    PlanParser parser = new PlanParser(new SQLConf());
    assertThatThrownBy(() -> parser.statement(SQL, new Budget(Duration.ofMinutes(-1))))
        .isInstanceOf(SqlRefusal.class)
        .hasMessageContaining("too long to parse");
    assertThat(parser.statement(SQL, ample()).plan()).isInstanceOf(Project.class);
  }

  @Test
  void predictionsFillUpAndOneParseCannotAddMoreThanTheyHold() {
    PredictionCache predictions = new PredictionCache(SqlBaseLexer._ATN, SqlBaseParser._ATN, 100);
    SqlBaseParser parser =
        new SqlBaseParser(new CommonTokenStream(new SqlBaseLexer(CharStreams.fromString(SQL))));
    predictions.install(parser, ample());
    assertThat(predictions.full()).isFalse();
    assertThatThrownBy(parser::singleStatement).hasMessageContaining("too much memory");
    assertThat(predictions.full()).isTrue();
  }

  private static Budget ample() {
    return new Budget(Duration.ofMinutes(1));
  }
}
