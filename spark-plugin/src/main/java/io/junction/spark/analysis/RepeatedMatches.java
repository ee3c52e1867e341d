package io.junction.spark.analysis;

import io.junction.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Makes a MERGE see each row of its target once, where its source may repeat a key.
 *
 * <p>Spark allows that if there is no WHEN MATCHED, or just an unconditional DELETE. Copy-on-write
 * would then copy a matched row once for each match, and merge-on-read would delete it as often.
 */
public final class RepeatedMatches extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(Scala.onEach(MergeRows.class, RepeatedMatches::once));
  }

  private static LogicalPlan once(MergeRows merge) {
    if (merge.checkCardinality()
        || merge.matchedInstructions().isEmpty()
        || !(merge.matchedInstructions().head() instanceof MergeRows.Keep)
        || !(merge.child() instanceof Join join)) {
      return merge;
    }
    Alias id = Plans.alias(new MonotonicallyIncreasingID(), "__target_row");
    // NULL in the rows that only the source has.
    Expression row = id.toAttribute().withNullability(true);
    LogicalPlan source = join.right();
    Expression key = row;
    if (merge.notMatchedInstructions().nonEmpty()) {
      // Without a key of their own, all rows to insert would pass through one task.
      Alias sourceId = Plans.alias(new BitwiseNot(new MonotonicallyIncreasingID()), "__source_row");
      source = with(sourceId, source);
      key = new Coalesce(Scala.seqOf(row, sourceId.toAttribute().withNullability(true)));
    }
    LogicalPlan numbered = join.withNewChildren(Scala.seqOf(with(id, join.left()), source));
    SortOrder order = new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seqOf());
    WindowSpecDefinition byRow =
        new WindowSpecDefinition(
            Scala.seqOf(key),
            Scala.seqOf(order),
            new SpecifiedWindowFrame(
                RowFrame$.MODULE$, UnboundedPreceding$.MODULE$, CurrentRow$.MODULE$));
    Alias match = Plans.alias(new WindowExpression(new RowNumber(), byRow), "__match");
    Window matches =
        new Window(
            Scala.seqOf(match), byRow.partitionSpec(), byRow.orderSpec(), numbered, Option.empty());
    Expression first =
        new Or(
            new IsNull(row),
            new EqualTo(match.toAttribute(), new Literal(1, DataTypes.IntegerType)));
    return merge.withNewChildren(Scala.seqOf(new Filter(first, matches)));
  }

  private static LogicalPlan with(Alias column, LogicalPlan plan) {
    List<NamedExpression> columns = new ArrayList<>(Scala.list(plan.output()));
    columns.add(column);
    return Plans.project(columns, plan);
  }
}
