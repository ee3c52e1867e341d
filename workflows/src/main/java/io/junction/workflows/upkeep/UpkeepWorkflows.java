package io.junction.workflows.upkeep;

import io.junction.contract.Coded;
import io.junction.contract.Upkeep;
import io.junction.protocol.PruneReport;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.UUID;

/** The upkeep workflows. Temporal takes each one's type from the name of its interface. */
public interface UpkeepWorkflows {
  /** Settles the ledger entries that nobody is driving any more. */
  @WorkflowInterface
  interface Ratify {
    @WorkflowMethod
    Upkeep.RatifyReport ratify(Mode mode);

    /** Who asks, and whether anything may change. */
    enum Mode implements Coded {
      PREVIEW,
      SCHEDULED,
      BY_OPERATOR
    }
  }

  /** Closes an unverifiable entry as aborted if its table gained no snapshot in its window. */
  @WorkflowInterface
  interface Reconcile {
    @WorkflowMethod
    Upkeep.Ruling reconcile(UUID operationId, boolean apply);
  }

  /** Compares the index with the upstream catalog. It counts and never repairs. */
  @WorkflowInterface
  interface Census {
    @WorkflowMethod
    Upkeep.CensusReport census();
  }

  /** Gives orphans logical names, changing the index only. */
  @WorkflowInterface
  interface Adopt {
    @WorkflowMethod
    Upkeep.RepairReport adopt(Upkeep.AdoptRequest request);
  }

  /** Removes phantoms from the index. */
  @WorkflowInterface
  interface Forget {
    @WorkflowMethod
    Upkeep.RepairReport forget(Upkeep.ForgetRequest request);
  }

  /** Deletes what has outlived its lifetime. It never touches a table or an entry's outcome. */
  @WorkflowInterface
  interface Prune {
    @WorkflowMethod
    PruneReport prune();
  }

  /** Compacts, trims and cleans the tables that are due, and returns how many. */
  @WorkflowInterface
  interface Maintain {
    @WorkflowMethod
    int maintain();
  }

  /** Deletes the tables whose retention after their drop has passed, and returns how many. */
  @WorkflowInterface
  interface Purge {
    @WorkflowMethod
    int purge();
  }
}
