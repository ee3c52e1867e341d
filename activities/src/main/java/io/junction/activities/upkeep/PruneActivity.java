package io.junction.activities.upkeep;

import io.junction.ledger.Pruner;
import io.junction.workflows.upkeep.PruneWorkflow;

/** The step of the prune workflow. */
public final class PruneActivity implements PruneWorkflow.Step {
  private final Pruner pruner;

  public PruneActivity(Pruner pruner) {
    this.pruner = pruner;
  }

  @Override
  public PruneWorkflow.Report prune() {
    return Pulse.step(pruner::prune);
  }
}
