package io.junction.activities;

import static java.util.Objects.requireNonNull;

import io.junction.contract.JunctionException;
import io.junction.service.StepCancelled;
import io.junction.workflows.Failures;
import java.util.function.Supplier;

/** Gives a step's failures the types and plain words that Temporal shows and acts on. */
public final class StepFailures {
  private StepFailures() {}

  public static <T> T translated(Supplier<T> step) {
    try {
      return step.get();
    } catch (JunctionException e) {
      throw e.refusal() ? Failures.refused(e) : Failures.unavailable(e);
    } catch (StepCancelled e) {
      throw (RuntimeException) requireNonNull(e.getCause());
    }
  }
}
