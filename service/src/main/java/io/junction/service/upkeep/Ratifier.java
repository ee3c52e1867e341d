package io.junction.service.upkeep;

import io.junction.commit.Lake;
import io.junction.contract.Proof;
import io.junction.contract.Upkeep;
import io.junction.contract.Waiting;
import io.junction.engine.SessionStopper;
import io.junction.ledger.Store;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Verdict;
import io.junction.service.load.ReceivedFile;
import io.junction.service.write.Runs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the open entries that nobody drives: those whose workflow or claim is gone. */
public final class Ratifier {
  private static final Logger LOG = LoggerFactory.getLogger(Ratifier.class);
  private static final int MOST_PER_CYCLE = 500;

  private final Lake lake;
  private final Store store;
  private final Undriven verdicts;
  private final SessionStopper spark;
  private final Runs runs;
  private final int abortLimit;

  public Ratifier(Lake lake, SessionStopper spark, Runs runs, int abortLimit) {
    this.lake = lake;
    this.store = lake.store();
    this.verdicts = new Undriven(lake);
    this.spark = spark;
    this.runs = runs;
    this.abortLimit = abortLimit;
  }

  /** Entries that cannot be closed come last, so that they never crowd out the rest. */
  public List<Upkeep.Ruling> survey(Runnable heartbeat) {
    List<Upkeep.Ruling> rulings = new ArrayList<>();
    List<Operation> page = store.ledger().openAfter(new UUID(0, 0), MOST_PER_CYCLE);
    while (!page.isEmpty()) {
      for (Operation op : page) {
        heartbeat.run();
        if (undriven(op)) {
          rulings.add(ruling(op, verdicts.preview(op), false));
        }
      }
      page = store.ledger().openAfter(page.get(page.size() - 1).id(), MOST_PER_CYCLE);
    }
    return rulings.stream()
        .sorted(
            Comparator.comparing((Upkeep.Ruling r) -> r.verdict() == Upkeep.Finding.UNVERIFIABLE)
                .thenComparing(Upkeep.Ruling::restsOnAbsence))
        .limit(MOST_PER_CYCLE)
        .toList();
  }

  public boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
    return store.abortBreaker().tripped()
        || surveyed.stream().filter(Upkeep.Ruling::restsOnAbsence).count() >= abortLimit;
  }

  public Upkeep.RatifyReport apply(
      List<Upkeep.Ruling> surveyed, boolean byOperator, Runnable heartbeat) {
    boolean hold = !byOperator && breakerWouldHold(surveyed);
    if (hold) {
      LOG.warn(
          "Ratify's abort breaker is tripped. Look at `junction ratify`, then apply it by hand.");
      store.abortBreaker().trip();
    }
    List<Upkeep.Ruling> rulings = new ArrayList<>();
    for (Upkeep.Ruling seen : surveyed) {
      heartbeat.run();
      Operation op = store.ledger().get(seen.id());
      // A reset may have brought the workflow back since the survey.
      if (op.open() && undriven(op)) {
        // An abort that the survey did not count waits for the next cycle.
        rulings.add(settle(op, hold || (!byOperator && !seen.restsOnAbsence())));
      }
    }
    if (byOperator) {
      store.abortBreaker().reset();
    }
    int swept = 0;
    for (UUID id : store.staging().toSweep()) {
      heartbeat.run();
      swept += lake.settlement().compensate(id);
    }
    store.uploads().sweep();
    ReceivedFile.sweep();
    return new Upkeep.RatifyReport(true, rulings, hold, swept);
  }

  private boolean undriven(Operation op) {
    return op.workflowId() == null ? op.overdue() : !runs.running(op.workflowId());
  }

  private Upkeep.Ruling settle(Operation op, boolean holdAbsence) {
    Verdict verdict = lake.settlement().confirm(op.id(), op.attempt(), verdicts::withoutLanding);
    store.attempts().sparkSession(op.id(), op.attempt()).ifPresent(spark::stop);
    if (holdAbsence && restsOnAbsence(verdict)) {
      store
          .attempts()
          .setWaiting(
              op.id(),
              Waiting.of(
                  Waiting.Reason.WRITER,
                  "Its claim expired with no commit. Ratify's abort breaker holds it until an operator applies ratify."));
      return ruling(op, verdict, false);
    }
    lake.settlement().close(op.id(), verdict);
    runs.passTurn(op.id());
    return ruling(op, verdict, !store.ledger().get(op.id()).open());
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
        store.workspaces().get(op.workspaceId()).name(),
        op.target(),
        finding,
        detail,
        restsOnAbsence(verdict),
        applied);
  }

  private static boolean restsOnAbsence(Verdict verdict) {
    return verdict instanceof Verdict.Aborted aborted
        && aborted.proof().kind() == Proof.Kind.ABSENCE;
  }
}
