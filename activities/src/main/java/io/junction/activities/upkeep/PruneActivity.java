package io.junction.activities.upkeep;

import static io.junction.activities.StepFailures.translated;

import io.junction.ledger.Pruner;
import io.junction.workflows.upkeep.PruneWorkflow;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;

/** The step of the prune workflow. */
public final class PruneActivity implements PruneWorkflow.Step {
  private final Pruner pruner;

  public PruneActivity(Pruner pruner) {
    this.pruner = pruner;
  }

  @Override
  public PruneWorkflow.Report prune() {
    ActivityExecutionContext context = Activity.getExecutionContext();
    return translated(() -> pruner.prune(() -> context.heartbeat("Pruning")));
  }
}
