package io.junction.activities;

import io.junction.commit.recovery.RemovedSeals;
import io.junction.contract.Upkeep;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.Pruner;
import io.junction.ledger.operation.UpkeepReports;
import io.junction.protocol.PruneReport;
import io.junction.service.upkeep.Census;
import io.junction.service.upkeep.Purge;
import io.junction.service.upkeep.Ratifier;
import io.junction.service.upkeep.Reconciler;
import io.junction.service.upkeep.Repairs;
import io.junction.workflows.upkeep.UpkeepSteps;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;

/** The steps of upkeep. */
public final class UpkeepActivities implements UpkeepSteps {
  private final Ratifier ratifier;
  private final Reconciler reconciler;
  private final Census census;
  private final Repairs repairs;
  private final UpkeepReports reports;
  private final Pruner pruner;
  private final RemovedSeals removedSeals;
  private final Lifetimes lifetimes;
  private final Purge purge;

  @Inject
  UpkeepActivities(
      Ratifier ratifier,
      Reconciler reconciler,
      Census census,
      Repairs repairs,
      UpkeepReports reports,
      Pruner pruner,
      RemovedSeals removedSeals,
      Lifetimes lifetimes,
      Purge purge) {
    this.ratifier = ratifier;
    this.reconciler = reconciler;
    this.census = census;
    this.repairs = repairs;
    this.reports = reports;
    this.pruner = pruner;
    this.removedSeals = removedSeals;
    this.lifetimes = lifetimes;
    this.purge = purge;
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

  @Override
  public PruneReport prune() {
    return Heartbeats.step(
        heartbeat -> {
          PruneReport report = pruner.prune(heartbeat);
          removedSeals.prune(lifetimes.keys(), heartbeat);
          return report;
        });
  }

  @Override
  public int purge() {
    return Heartbeats.step(purge::purge);
  }
}
