package io.junction.service.write;

import io.junction.commit.Settlement;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.Verdict;
import jakarta.inject.Inject;

/** The confirm step: what has become of an attempt, whatever the engine reported. */
public final class Confirmation {
  private final Ledger ledger;
  private final Settlement settlement;

  @Inject
  Confirmation(Ledger ledger, Settlement settlement) {
    this.ledger = ledger;
    this.settlement = settlement;
  }

  public Verdict confirm(Claim claim, EngineReport report) {
    int faults = report instanceof EngineReport.Interrupted ? noteInterruption(claim, report) : 0;
    return settlement.confirm(
        claim.operationId(),
        claim.attempt(),
        op -> Verdicts.withoutLanding(op, claim.attempt(), report, faults));
  }

  /** Returns how many attempts have ended in a fault, if this one did. */
  private int noteInterruption(Claim claim, EngineReport report) {
    // The engine reports the refusal of an overtaken attempt as a failure of the catalog.
    if (report.equals(Verdicts.overtaken()) || ledger.get(claim.operationId()).overtaken()) {
      ledger.apply(claim.operationId(), new Event.Overtaken());
      return 0;
    }
    return Verdicts.isFault(report) ? ledger.countFault(claim) : 0;
  }
}
