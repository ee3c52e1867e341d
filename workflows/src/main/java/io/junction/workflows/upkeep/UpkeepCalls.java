package io.junction.workflows.upkeep;

import io.junction.temporal.StepOptions;
import io.junction.workflows.Failures;
import io.temporal.failure.ActivityFailure;
import io.temporal.workflow.Workflow;
import java.util.function.Function;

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
