package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import java.util.Optional;
import java.util.function.Function;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.catalyst.parser.AbstractParser;
import org.apache.spark.sql.catalyst.parser.ParseErrorListener$;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Text to Spark's parsed plan. It assembles the parts as {@code SparkSqlParser} does, which offers
 * no way to put bounds on its lexer.
 */
final class PlanParser {
  private final SQLConf conf;
  private final IcebergGrammar iceberg = new IcebergGrammar();
  private volatile PredictionCache predictions = emptyCache();

  PlanParser(SQLConf conf) {
    this.conf = conf;
  }

  /**
   * A plan with the text that it was made from, and that text's markers.
   *
   * @param readClock whether the plan may hold the time at which it was made
   */
  record Parsed(String text, LogicalPlan plan, Markers markers, boolean readClock) {}

  Parsed statement(String sql, Budget budget) {
    PredictionCache used = predictions;
    CheckedTokens tokens = new CheckedTokens(lexer(sql, used, budget), budget);
    try {
      tokens.check();
      Optional<String> respelled = LikeClause.respelled(sql, tokens);
      if (respelled.isPresent()) {
        return respelled(respelled.get(), sql, budget);
      }
      SqlBaseParser parser = new BoundedParser(tokens, budget);
      AbstractParser.configureParser(parser, sql, tokens, conf);
      used.install(parser, budget);
      parser.setTrimParseTree(true);
      if (iceberg.accepts(sql)) {
        String cut = beforeSemicolon(sql, tokens);
        return cut.equals(sql)
            ? new Parsed(sql, iceberg.plan(sql, budget), Markers.NONE, false)
            : statement(cut, budget);
      }
      var tree =
          AbstractParser.executeWithTwoStageStrategy(
              parser, tokens, SqlBaseParser::compoundOrSingleStatement);
      Markers markers = Markers.of(tree);
      BoundedAstBuilder builder = new BoundedAstBuilder(budget);
      LogicalPlan plan = builder.visitCompoundOrSingleStatement(tree);
      if (plan == null) {
        throw Refusals.notAllowed("This kind of statement", Alternatives.UNKNOWN);
      }
      return new Parsed(sql, plan, markers, builder.readClock());
    } catch (SqlRefusal refusal) {
      throw refusal;
    } catch (Exception | AssertionError e) {
      // Scala throws checked exceptions without declaring them, and asserts on input.
      throw budget.stopped().orElseGet(() -> ParseErrors.refusal(e, tokens.getTokens()));
    } finally {
      boundPredictions();
    }
  }

  private Parsed respelled(String text, String original, Budget budget) {
    try {
      return statement(text, budget);
    } catch (SqlRefusal refusal) {
      throw refusal.place().map(at -> refusal.at(at.inOriginal(text, original))).orElse(refusal);
    }
  }

  /** Reads a text's tokens without parsing it. */
  <T> T lex(String sql, Budget budget, Function<SqlBaseLexer, T> read) {
    try {
      return read.apply(lexer(sql, predictions, budget));
    } finally {
      boundPredictions();
    }
  }

  private static SqlBaseLexer lexer(String sql, PredictionCache predictions, Budget budget) {
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    lexer.addErrorListener(ParseErrorListener$.MODULE$);
    predictions.install(lexer, budget);
    return lexer;
  }

  private void boundPredictions() {
    if (predictions.full()) {
      predictions = emptyCache();
    }
  }

  private static String beforeSemicolon(String sql, CheckedTokens tokens) {
    return tokens.getTokens().stream()
        .filter(token -> token.getType() == SqlBaseLexer.SEMICOLON)
        .findFirst()
        .map(token -> sql.substring(0, sql.offsetByCodePoints(0, token.getStartIndex())))
        .orElse(sql);
  }

  private static PredictionCache emptyCache() {
    return new PredictionCache(SqlBaseLexer._ATN, SqlBaseParser._ATN);
  }

  /** Counts the recursion that brackets do not show, such as {@code NOT NOT NOT …}. */
  private static final class BoundedParser extends SqlBaseParser {
    private final Budget budget;

    BoundedParser(CheckedTokens tokens, Budget budget) {
      super(tokens);
      this.budget = budget;
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      super.enterRule(context, state, rule);
      budget.descend();
    }

    @Override
    public void exitRule() {
      budget.ascend();
      super.exitRule();
    }

    @Override
    public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
      super.enterRecursionRule(context, state, rule, precedence);
      budget.descend();
    }

    @Override
    public void unrollRecursionContexts(ParserRuleContext parent) {
      budget.ascend();
      super.unrollRecursionContexts(parent);
    }
  }
}
