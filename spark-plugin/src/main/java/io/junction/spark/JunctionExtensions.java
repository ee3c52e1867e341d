package io.junction.spark;

import io.junction.spark.analysis.ClockWords;
import io.junction.spark.analysis.CurrentUsers;
import io.junction.spark.analysis.PartialOverwrites;
import io.junction.spark.analysis.RepeatedMatches;
import io.junction.spark.analysis.ViewColumns;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Junction's rules for Spark's analyzer and optimizer. They must come after Iceberg's. */
public final class JunctionExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(session -> new ViewColumns());
    extensions.injectPostHocResolutionRule(session -> new CurrentUsers());
    extensions.injectPostHocResolutionRule(session -> new RepeatedMatches());
    extensions.injectPlanNormalizationRule(session -> new ClockWords());
    extensions.injectOptimizerRule(session -> new PartialOverwrites());
    return BoxedUnit.UNIT;
  }
}
