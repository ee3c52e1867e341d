package io.junction.sql.engine;

import java.util.IdentityHashMap;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
import org.apache.spark.sql.execution.command.ResetCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Spark's builder of plans from parse trees, held to a {@link Budget}. */
final class BoundedAstBuilder extends SparkSqlAstBuilder {
  private static final long MAX_EXPRESSION_SIZE = 1_000_000;

  /** Excludes {@code DATE 'today'}, and a time of day that takes today's date. */
  private static final Pattern FIXED_VALUE = Pattern.compile("(?i)X|INTERVAL|\\w+['\"]\\d{4}");

  private final Budget budget;
  private final IdentityHashMap<Expression, Long> sizes = new IdentityHashMap<>();
  private boolean readClock;

  BoundedAstBuilder(Budget budget) {
    this.budget = budget;
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // Spark's signature.
  public <T> T typedVisit(ParseTree tree) {
    budget.descend();
    try {
      T built = super.typedVisit(tree);
      if (built instanceof Expression expression && size(expression) > MAX_EXPRESSION_SIZE) {
        throw Refusals.tooLarge("An expression in the SQL is too large once it is expanded.");
      }
      return built;
    } finally {
      budget.ascend();
    }
  }

  @Override
  public Literal visitTypeConstructor(SqlBaseParser.TypeConstructorContext literal) {
    readClock |= !FIXED_VALUE.matcher(literal.getText()).lookingAt();
    return super.visitTypeConstructor(literal);
  }

  /** Spark takes LOCAL for the zone of the machine that parses. */
  @Override
  public LogicalPlan visitSetTimeZone(SqlBaseParser.SetTimeZoneContext set) {
    return set.timezone() != null && set.timezone().LOCAL() != null
        ? new ResetCommand(scala.Option.apply(SQLConf.SESSION_LOCAL_TIMEZONE().key()))
        : super.visitSetTimeZone(set);
  }

  /** Whether the plan may hold the time at which it was built. */
  boolean readClock() {
    return readClock;
  }

  /** No fact depends on the version, which may be a marker that Spark cannot build from. */
  @Override
  public scala.Option<String> visitVersion(SqlBaseParser.@Nullable VersionContext version) {
    return scala.Option.apply(version == null ? null : version.getText());
  }

  /**
   * CASE and LIKE ANY repeat their operand by reference, so nesting them doubles the tree at each
   * level, and Spark walks such trees where no budget reaches.
   */
  private long size(Expression expression) {
    if (expression.children().isEmpty()) {
      return 1;
    }
    Long known = sizes.get(expression);
    if (known != null) {
      return known;
    }
    budget.descend();
    long size = 1;
    for (Expression child : FromScala.list(expression.children())) {
      size += size(child);
    }
    budget.ascend();
    sizes.put(expression, size);
    return size;
  }
}
