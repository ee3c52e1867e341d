package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.junction.protocol.PruneReport;
import io.temporal.activity.ActivityInterface;
import java.util.List;
import java.util.UUID;

/** The steps of upkeep. Each may run twice: a closed entry never changes. */
@ActivityInterface
public interface UpkeepSteps {
  /** Rules on the open entries that nobody drives, and changes nothing. */
  List<Upkeep.Ruling> survey();

  /**
   * Settles those entries, unless the breaker holds their abort, and sweeps failed creates.
   *
   * @param byOperator whether a person asked for it, which overrides and resets the breaker
   */
  Upkeep.RatifyReport ratify(List<Upkeep.Ruling> surveyed, boolean byOperator);

  /** Whether the breaker is tripped, or these rulings would trip it. */
  boolean breakerWouldHold(List<Upkeep.Ruling> surveyed);

  /** Examines the table's history over one entry's window. */
  Upkeep.Ruling reconcile(UUID operationId, boolean apply);

  /** Compares the index with the upstream catalog, and changes nothing. */
  Upkeep.CensusReport census();

  /** Gives upstream tables logical names. A table that already has its name is left alone. */
  Upkeep.RepairReport adopt(Upkeep.AdoptRequest request);

  /** Removes phantoms from the index. One that is already gone is left alone. */
  Upkeep.RepairReport forget(Upkeep.ForgetRequest request);

  /** Works in small transactions. A second run takes what the first left. */
  PruneReport prune();

  /** A second run takes up the tables that the first did not finish. */
  int purge();
}
