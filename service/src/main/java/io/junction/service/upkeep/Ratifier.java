package io.junction.service.upkeep;

import io.junction.commit.Settlement;
import io.junction.contract.Upkeep;
import io.junction.contract.Waiting;
import io.junction.engine.SessionStopper;
import io.junction.ledger.index.Staging;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.AbortBreaker;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Verdict;
import io.junction.service.connection.Rollbacks;
import io.junction.service.load.AbandonedFiles;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the open entries that nobody drives: those whose workflow or lease is gone. */
public final class Ratifier {
  /** The breaker trips at this many aborts in a cycle that rest on absence. */
  public record AbortLimit(int aborts) {}

  private static final Logger LOG = LoggerFactory.getLogger(Ratifier.class);
  private static final int MAX_PER_CYCLE = 500;

  private final Operations operations;
  private final Undriven undriven;
  private final Settlement settlement;
  private final Attempts attempts;
  private final SessionStopper engine;
  private final AbortBreaker abortBreaker;
  private final AbortLimit abortLimit;
  private final Staging staging;
  private final AbandonedFiles loadFiles;
  private final Workspaces workspaces;
  private final Rollbacks rollbacks;

  @Inject
  Ratifier(
      Operations operations,
      Undriven undriven,
      Settlement settlement,
      Attempts attempts,
      SessionStopper engine,
      AbortBreaker abortBreaker,
      AbortLimit abortLimit,
      Staging staging,
      AbandonedFiles loadFiles,
      Workspaces workspaces,
      Rollbacks rollbacks) {
    this.operations = operations;
    this.undriven = undriven;
    this.settlement = settlement;
    this.attempts = attempts;
    this.engine = engine;
    this.abortBreaker = abortBreaker;
    this.abortLimit = abortLimit;
    this.staging = staging;
    this.loadFiles = loadFiles;
    this.workspaces = workspaces;
    this.rollbacks = rollbacks;
  }

  /** Entries that cannot be closed come last, so that they never crowd out the rest. */
  public List<Upkeep.Ruling> survey(Runnable heartbeat) {
    List<Upkeep.Ruling> rulings = new ArrayList<>();
    List<Operation> page = operations.openAfter(new UUID(0, 0), MAX_PER_CYCLE);
    while (!page.isEmpty()) {
      for (Operation op : page) {
        heartbeat.run();
        if (undriven.isUndriven(op)) {
          rulings.add(ruling(op, undriven.preview(op), false));
        }
      }
      page = operations.openAfter(page.get(page.size() - 1).id(), MAX_PER_CYCLE);
    }
    return rulings.stream()
        .sorted(
            Comparator.comparing((Upkeep.Ruling r) -> r.verdict() == Upkeep.Finding.UNVERIFIABLE)
                .thenComparing(Upkeep.Ruling::restsOnAbsence))
        .limit(MAX_PER_CYCLE)
        .toList();
  }

  public boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
    return abortBreaker.tripped()
        || surveyed.stream().filter(Upkeep.Ruling::restsOnAbsence).count() >= abortLimit.aborts();
  }

  public Upkeep.RatifyReport apply(
      List<Upkeep.Ruling> surveyed, boolean byOperator, Runnable heartbeat) {
    boolean hold = !byOperator && breakerWouldHold(surveyed);
    if (hold) {
      LOG.warn(
          "Ratify's abort breaker is tripped. Look at `junction ratify`, then apply it by hand.");
      abortBreaker.trip();
    }
    List<Upkeep.Ruling> rulings = new ArrayList<>();
    for (Upkeep.Ruling seen : surveyed) {
      heartbeat.run();
      Operation op = operations.get(seen.id());
      // A reset may have brought the workflow back since the survey.
      if (op.open() && undriven.isUndriven(op)) {
        // An abort that the survey did not count waits for the next cycle.
        rulings.add(settle(op, hold || (!byOperator && !seen.restsOnAbsence())));
      }
    }
    if (byOperator) {
      abortBreaker.reset();
    }
    int swept = 0;
    for (UUID id : staging.toSweep()) {
      heartbeat.run();
      swept += settlement.compensate(id);
    }
    loadFiles.sweep(heartbeat);
    rollbacks.sweepLostConnections(heartbeat);
    return new Upkeep.RatifyReport(true, rulings, hold, swept);
  }

  private Upkeep.Ruling settle(Operation op, boolean holdAbsence) {
    Verdict verdict = undriven.settle(op, holdAbsence);
    attempts.session(op.id(), op.attempt()).ifPresent(engine::stop);
    return ruling(op, verdict, !operations.get(op.id()).open());
  }

  private Upkeep.Ruling ruling(Operation op, Verdict verdict, boolean applied) {
    Upkeep.Finding finding;
    String detail;
    if (verdict instanceof Verdict.Committed committed) {
      finding = Upkeep.Finding.COMMITTED;
      detail = committed.proof().detail();
    } else if (verdict instanceof Verdict.Aborted aborted) {
      finding = Upkeep.Finding.ABORTED;
      detail = aborted.proof().detail();
    } else {
      Waiting waiting = ((Verdict.Unsettled) verdict).waiting();
      finding =
          waiting.reason() == Waiting.Reason.UNVERIFIABLE
              ? Upkeep.Finding.UNVERIFIABLE
              : Upkeep.Finding.UNREACHABLE;
      detail = waiting.detail();
    }
    return new Upkeep.Ruling(
        op.id(),
        workspaces.get(op.workspaceId()).name(),
        op.target(),
        finding,
        detail,
        Undriven.restsOnAbsence(verdict),
        applied);
  }
}
