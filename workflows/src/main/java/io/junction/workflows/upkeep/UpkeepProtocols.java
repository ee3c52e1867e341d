package io.junction.workflows.upkeep;

import io.junction.contract.Upkeep;
import io.junction.protocol.PruneReport;
import io.junction.temporal.StepOptions;
import io.junction.workflows.Failures;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** The steps that each upkeep workflow takes. */
public final class UpkeepProtocols
    implements UpkeepWorkflows.Ratify,
        UpkeepWorkflows.Reconcile,
        UpkeepWorkflows.Census,
        UpkeepWorkflows.Adopt,
        UpkeepWorkflows.Forget,
        UpkeepWorkflows.Prune,
        UpkeepWorkflows.Purge {
  /** Surveys first, so that the breaker sees the whole cycle before any abort is written. */
  @Override
  public Upkeep.RatifyReport ratify(Mode mode) {
    List<Upkeep.Ruling> rulings =
        call("Survey the entries that nobody drives", UpkeepSteps::survey);
    if (mode == Mode.PREVIEW) {
      boolean held = call("Look at the abort breaker", s -> s.breakerWouldHold(rulings));
      return new Upkeep.RatifyReport(false, rulings, held, 0);
    }
    return call(
        "Settle " + rulings.size() + " entries and sweep failed creates",
        s -> s.ratify(rulings, mode == Mode.BY_OPERATOR));
  }

  @Override
  public Upkeep.Ruling reconcile(UUID id, boolean apply) {
    return call("Examine the table's history over the entry's window", s -> s.reconcile(id, apply));
  }

  @Override
  public Upkeep.CensusReport census() {
    return call("Compare the index with the upstream catalog", UpkeepSteps::census);
  }

  @Override
  public Upkeep.RepairReport adopt(Upkeep.AdoptRequest request) {
    return call("Adopt " + request.summary(), s -> s.adopt(request));
  }

  @Override
  public Upkeep.RepairReport forget(Upkeep.ForgetRequest request) {
    return call("Forget " + request.tables().size() + " phantoms", s -> s.forget(request));
  }

  @Override
  public PruneReport prune() {
    return call("Delete old keys, results and events", UpkeepSteps::prune);
  }

  @Override
  public int purge() {
    return call("Purge the tables that were dropped long enough ago", UpkeepSteps::purge);
  }

  private static <T> T call(String summary, Function<UpkeepSteps, T> step) {
    Workflow.setCurrentDetails(summary);
    UpkeepSteps steps = Workflow.newActivityStub(UpkeepSteps.class, StepOptions.upkeep(summary));
    return Failures.failOnRefusal(() -> step.apply(steps));
  }
}
