package io.junction.spark;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.internal.SessionState;
import scala.collection.immutable.Seq;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Makes EXPLAIN fail where its statement cannot be planned. Spark catches that error and answers
 * with its text as rows, so the statement is planned once beforehand.
 */
public final class StrictExplain extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(PlanFirst::new);
    return BoxedUnit.UNIT;
  }

  private static final class PlanFirst extends SparkStrategy {
    private final SparkSession session;

    PlanFirst(SparkSession session) {
      this.session = session;
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      // Only in Junction's sessions: Spark runs a CALL while it analyzes it, and the gate has none.
      if (plan instanceof ExplainCommand explain
          && session.conf().contains("spark.junction.workspace")) {
        SessionState state = session.sessionState();
        var unused =
            state.executePlan(explain.logicalPlan(), CommandExecutionMode.SKIP()).executedPlan();
      }
      return Scala.seqOf();
    }
  }
}
