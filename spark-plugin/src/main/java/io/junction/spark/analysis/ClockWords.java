package io.junction.spark.analysis;

import io.junction.spark.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.SpecialDatetimeValues;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.StringType;

/**
 * Gives the cast of a word such as {@code 'now'} or {@code 'today'} one value in a plan. Spark
 * reads the clock for each copy of the cast, and copies an UPDATE's condition for each column that
 * it sets, so a row could get only some of its new values.
 */
public final class ClockWords extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.CAST())) {
      return plan;
    }
    Map<Expression, Expression> values = new HashMap<>();
    return plan.transformAllExpressionsWithSubqueries(
        Scala.onEach(
            Cast.class,
            cast ->
                castsConstantText(cast)
                        && values.computeIfAbsent(cast.canonicalized(), key -> valueOf(cast))
                            instanceof Literal value
                    ? value
                    : cast));
  }

  /** A function of the session or the clock cannot be evaluated until Spark has replaced it. */
  private static boolean castsConstantText(Cast cast) {
    return cast.dataType() instanceof DatetimeType
        && cast.child().foldable()
        && cast.child().dataType() instanceof StringType
        && !cast.containsPattern(TreePattern.CURRENT_LIKE());
  }

  /** The cast itself, if its text is no such word. */
  private static Expression valueOf(Cast cast) {
    LogicalPlan row = Plans.project(List.of(Plans.alias(cast, "value")), new OneRowRelation());
    return ((Alias) SpecialDatetimeValues.apply(row).expressions().head()).child();
  }
}
