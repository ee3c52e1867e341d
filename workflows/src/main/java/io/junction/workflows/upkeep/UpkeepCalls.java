package io.junction.workflows.upkeep;

import io.junction.temporal.StepOptions;
import io.junction.workflows.Failures;
import io.temporal.workflow.Workflow;
import java.util.function.Function;

/** Calls an upkeep step with its options, and shows it to operators. */
final class UpkeepCalls {
  private UpkeepCalls() {}

  static <T> T call(String summary, Function<UpkeepSteps, T> step) {
    Workflow.setCurrentDetails(summary);
    UpkeepSteps steps = Workflow.newActivityStub(UpkeepSteps.class, StepOptions.upkeep(summary));
    return Failures.failOnRefusal(() -> step.apply(steps));
  }
}
