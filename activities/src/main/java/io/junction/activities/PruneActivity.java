package io.junction.activities;

import io.junction.ledger.Pruner;
import io.junction.protocol.PruneReport;
import io.junction.service.upkeep.Purge;
import io.junction.workflows.upkeep.PruneWorkflow;
import io.junction.workflows.upkeep.PurgeWorkflow;

/** The steps of the prune and purge workflows. */
public final class PruneActivity implements PruneWorkflow.Step, PurgeWorkflow.Step {
  private final Purge purge;
  private final Pruner pruner;

  public PruneActivity(Pruner pruner, Purge purge) {
    this.purge = purge;
    this.pruner = pruner;
  }

  @Override
  public int purge() {
    return Heartbeats.step(purge::purge);
  }

  @Override
  public PruneReport prune() {
    return Heartbeats.step(pruner::prune);
  }
}
