package io.junction.spark.analysis;

import io.junction.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/** Builds the nodes whose Scala constructors rely on default arguments. */
final class Plans {
  private Plans() {}

  static Alias alias(Expression value, String name) {
    return alias(value, name, Metadata.empty());
  }

  static Alias alias(Expression value, String name, Metadata metadata) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        Scala.seqOf(),
        Option.apply(metadata),
        Scala.seqOf());
  }

  static Project project(List<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(Scala.seq(List.copyOf(columns)), child);
  }
}
