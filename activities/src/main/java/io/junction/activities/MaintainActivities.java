package io.junction.activities;

import io.junction.service.maintenance.ScheduledPasses;
import io.junction.workflows.upkeep.MaintainSteps;
import jakarta.inject.Inject;

/** The step of the schedule that looks after tables. */
public final class MaintainActivities implements MaintainSteps {
  private final ScheduledPasses passes;

  @Inject
  MaintainActivities(ScheduledPasses passes) {
    this.passes = passes;
  }

  @Override
  public boolean maintainNextTable(boolean collect) {
    return Heartbeats.step(heartbeat -> passes.next(collect, heartbeat));
  }
}
