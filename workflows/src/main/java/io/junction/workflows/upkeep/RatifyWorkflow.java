package io.junction.workflows.upkeep;

import io.junction.contract.Coded;
import io.junction.contract.Upkeep;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;

/** Settles the ledger entries that nobody is driving any more. */
@WorkflowInterface
public interface RatifyWorkflow {
  @WorkflowMethod(name = "Ratify")
  Upkeep.RatifyReport ratify(Mode mode);

  /** Who asks, and whether anything may change. */
  enum Mode implements Coded {
    PREVIEW,
    SCHEDULED,
    BY_OPERATOR
  }

  /** Surveys first, so that the breaker sees the whole cycle before any abort is written. */
  final class Impl implements RatifyWorkflow {
    @Override
    public Upkeep.RatifyReport ratify(Mode mode) {
      List<Upkeep.Ruling> rulings =
          UpkeepCalls.call("Survey the entries that nobody drives", UpkeepSteps::survey);
      if (mode == Mode.PREVIEW) {
        boolean held =
            UpkeepCalls.call("Look at the abort breaker", s -> s.breakerWouldHold(rulings));
        return new Upkeep.RatifyReport(false, rulings, held, 0);
      }
      return UpkeepCalls.call(
          "Settle " + rulings.size() + " entries and sweep failed creates",
          s -> s.ratify(rulings, mode == Mode.BY_OPERATOR));
    }
  }
}
