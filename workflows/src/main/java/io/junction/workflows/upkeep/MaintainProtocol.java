package io.junction.workflows.upkeep;

import io.junction.temporal.StepOptions;
import io.temporal.workflow.Workflow;

/**
 * Takes one due table after another. Runs may overlap, so while one is busy with a slow table, the
 * next takes the others. The ledger bounds the passes at once, and knows what is left.
 */
public final class MaintainProtocol implements UpkeepWorkflows.Maintain {
  /** Bounds the history. */
  private static final int MAX_TABLES = 500;

  @Override
  public int maintain() {
    MaintainSteps steps = Workflow.newActivityStub(MaintainSteps.class, StepOptions.maintain());
    int tables = 0;
    while (tables < MAX_TABLES && steps.maintainNextTable(tables == 0)) {
      tables++;
    }
    return tables;
  }
}
