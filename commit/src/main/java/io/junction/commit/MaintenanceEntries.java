package io.junction.commit;

import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.EngineReads;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.UpkeepTurns;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.util.Optional;

/** Gives a task of upkeep its ledger entry. */
public final class MaintenanceEntries {
  private final Ledger ledger;
  private final Operations operations;
  private final UpkeepTurns turns;
  private final EngineReads engineReads;
  private final MaintenanceCommits commits;
  private final Settlement settlement;

  @Inject
  MaintenanceEntries(
      Ledger ledger,
      Operations operations,
      UpkeepTurns turns,
      EngineReads engineReads,
      MaintenanceCommits commits,
      Settlement settlement) {
    this.ledger = ledger;
    this.operations = operations;
    this.turns = turns;
    this.engineReads = engineReads;
    this.commits = commits;
    this.settlement = settlement;
  }

  /** The entry is Junction's own, and names the principal that asked for it. */
  public MaintenanceEntry open(Dataset table, String principal, String verb) {
    Operation op =
        operations.open(
            Opening.of(
                    new Caller.System(table.workspaceId(), "upkeep"),
                    verb,
                    Action.WRITE_DATA,
                    table.fullName(),
                    table.id(),
                    Driver.System.LIFETIME)
                .describedAs("-- for " + principal));
    return new MaintenanceEntry(op, table, ledger, commits, settlement);
  }

  /**
   * Why a compaction that landed now could fail a user's write. One that was asked for does not
   * wait for an engine that may only be reading.
   */
  public Optional<String> whyWait(Dataset table, boolean onDemand) {
    if (!operations.openLeasesOn(table).isEmpty()) {
      return Optional.of("Another engine has claimed the table.");
    } else if (!onDemand && engineReads.mayBeWriting(table)) {
      return Optional.of("Another engine has loaded the table, and may be writing to it.");
    }
    return turns
        .transactionOn(table)
        .map(ledger::get)
        // The commit waits for one that has only just begun, so that a series cannot starve it.
        .filter(open -> open.createdAt().plus(MaintenanceCommits.MAX_WAIT).isBefore(open.readAt()))
        .map(open -> "The open transaction " + open.id() + " has written to the table.");
  }
}
