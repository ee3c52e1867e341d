package io.junction.workflows.upkeep;

import io.temporal.activity.ActivityInterface;

/** The step of the schedule that looks after tables. */
@ActivityInterface
public interface MaintainSteps {
  /**
   * Runs its tasks on the table that has waited longest. False if none is due, or enough passes are
   * running. A second run takes the next table, and the first one's again once its lease has run
   * out.
   *
   * @param collect whether to take in the writes since the last time first
   */
  boolean maintainNextTable(boolean collect);
}
