package io.junction.activities;

import io.junction.commit.Lake;
import io.junction.contract.Upkeep;
import io.junction.engine.SessionStopper;
import io.junction.ledger.operation.UpkeepReports;
import io.junction.service.upkeep.Census;
import io.junction.service.upkeep.Ratifier;
import io.junction.service.upkeep.Reconciler;
import io.junction.service.upkeep.Repairs;
import io.junction.service.write.Runs;
import io.junction.workflows.upkeep.UpkeepSteps;
import java.util.List;
import java.util.UUID;

/** The steps of ratify, reconcile, census, adopt and forget. */
public final class UpkeepActivities implements UpkeepSteps {
  private final Ratifier ratifier;
  private final Reconciler reconciler;
  private final Census census;
  private final Repairs repairs;
  private final UpkeepReports reports;

  /** The breaker trips at {@code abortLimit} aborts in a cycle that rest on absence. */
  public UpkeepActivities(
      Lake lake, SessionStopper spark, Runs runs, int abortLimit, Census census, Repairs repairs) {
    ratifier = new Ratifier(lake, spark, runs, abortLimit);
    reconciler = new Reconciler(lake);
    this.census = census;
    this.repairs = repairs;
    reports = lake.store().upkeepReports();
  }

  @Override
  public List<Upkeep.Ruling> survey() {
    return Heartbeats.step(ratifier::survey);
  }

  @Override
  public Upkeep.RatifyReport ratify(List<Upkeep.Ruling> surveyed, boolean byOperator) {
    return Heartbeats.step(
        heartbeat -> reports.keep(ratifier.apply(surveyed, byOperator, heartbeat)));
  }

  @Override
  public boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
    return Heartbeats.step(heartbeat -> ratifier.breakerWouldHold(surveyed));
  }

  @Override
  public Upkeep.Ruling reconcile(UUID operationId, boolean apply) {
    return Heartbeats.step(heartbeat -> reconciler.reconcile(operationId, apply));
  }

  @Override
  public Upkeep.CensusReport census() {
    return Heartbeats.step(heartbeat -> reports.keep(census.take(heartbeat)));
  }

  @Override
  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
    return Heartbeats.step(heartbeat -> repairs.adopt(request, heartbeat));
  }

  @Override
  public Upkeep.RepairReport forget(Upkeep.ForgetRequest request) {
    return Heartbeats.step(heartbeat -> repairs.forget(request, heartbeat));
  }
}
