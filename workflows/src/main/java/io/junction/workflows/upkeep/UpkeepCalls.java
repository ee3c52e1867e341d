package io.junction.workflows.upkeep;

import io.temporal.failure.ActivityFailure;
import io.junction.workflows.Failures;
import java.util.function.Function;
import io.junction.temporal.StepOptions;
import io.temporal.workflow.Workflow;

/** Calls an upkeep step with its options, and shows it to operators. */
final class UpkeepCalls {
  private UpkeepCalls() {}

  static <T> T call(String summary, Function<UpkeepSteps, T> step) {
    Workflow.setCurrentDetails(summary);
    try {
      return step.apply(Workflow.newActivityStub(UpkeepSteps.class, StepOptions.upkeep(summary)));
    } catch (ActivityFailure failure) {
      Failures.rethrowRefusal(failure);
      throw failure;
    }
  }
}
