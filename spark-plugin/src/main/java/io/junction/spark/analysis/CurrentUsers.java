package io.junction.spark.analysis;

import io.junction.spark.Scala;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.CurrentUser;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;

/** Makes {@code current_user()} the statement's principal, where Spark gives its own account. */
public final class CurrentUsers extends Rule<LogicalPlan> {
  public static final String SETTING = "spark.junction.user";

  /** Empty in a session that is not Junction's. */
  public static Optional<String> name() {
    return Optional.ofNullable(SQLConf.get().getConfString(SETTING, null));
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Optional<String> user = name();
    if (user.isEmpty()) {
      return plan;
    }
    return plan.resolveExpressions(
        Scala.onEach(CurrentUser.class, call -> Literal.create(user.get(), call.dataType())));
  }
}
