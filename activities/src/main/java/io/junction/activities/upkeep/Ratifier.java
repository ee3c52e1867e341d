package io.junction.activities.upkeep;

import io.junction.activities.bridge.SparkBridge;
import io.junction.activities.load.ReceivedFile;
import io.junction.activities.write.Runs;
import io.junction.activities.write.Verdicts;
import io.junction.catalog.Lake;
import io.junction.catalog.fence.Proofs;
import io.junction.catalog.fence.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Upkeep;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.dataset.Uploads;
import io.junction.ledger.operation.Operation;
import io.junction.workflows.write.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the open entries that nobody drives: those whose workflow or claim is gone. */
final class Ratifier {
  private static final Logger LOG = LoggerFactory.getLogger(Ratifier.class);
  private static final int MOST_PER_CYCLE = 500;

  private final Lake lake;
  private final Store store;
  private final SparkBridge spark;
  private final Runs runs;
  private final int abortLimit;

  Ratifier(Lake lake, SparkBridge spark, Runs runs, int abortLimit) {
    this.lake = lake;
    this.store = lake.store();
    this.spark = spark;
    this.runs = runs;
    this.abortLimit = abortLimit;
  }

  /** Entries that cannot be closed come last, so that they never crowd out the rest. */
  List<Upkeep.Ruling> survey(Runnable heartbeat) {
    List<Upkeep.Ruling> rulings = new ArrayList<>();
    List<Operation> page = store.ledger().openAfter(new UUID(0, 0), MOST_PER_CYCLE);
    while (!page.isEmpty()) {
      for (Operation op : page) {
        heartbeat.run();
        if (undriven(op)) {
          rulings.add(ruling(op, preview(op), false));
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

  boolean breakerWouldHold(List<Upkeep.Ruling> surveyed) {
    return store.abortBreaker().tripped()
        || surveyed.stream().filter(Upkeep.Ruling::restsOnAbsence).count() >= abortLimit;
  }

  Upkeep.RatifyReport apply(List<Upkeep.Ruling> surveyed, boolean byOperator, Runnable heartbeat) {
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
    new Uploads(store.db()).sweep();
    ReceivedFile.sweep();
    return new Upkeep.RatifyReport(true, rulings, hold, swept);
  }

  private boolean undriven(Operation op) {
    return op.workflowId() == null ? op.overdue() : !runs.running(op.workflowId());
  }

  private Verdict preview(Operation op) {
    if (op.intent() != Operation.IntentState.UNRESOLVED) {
      return op.intent() == Operation.IntentState.LANDED
          ? new Verdict.Committed(Proofs.landed(op))
          : withoutLanding(op);
    }
    return orUnreachable(
        () ->
            switch (lake.fence().look(op)) {
              case LANDED -> new Verdict.Committed(Proofs.landed(op));
              case LOST -> withoutLanding(op);
              case UNDECIDED ->
                  open(
                      Waiting.Reason.CATALOG,
                      "Its commit is past the fence and not in the catalog yet. Applying sends it again.");
              case UNVERIFIABLE ->
                  open(
                      Waiting.Reason.UNVERIFIABLE,
                      "The history that would show its commit was removed from the upstream catalog.");
            });
  }

  private Upkeep.Ruling settle(Operation op, boolean holdAbsence) {
    Verdict verdict = lake.settlement().confirm(op.id(), op.attempt(), this::withoutLanding);
    store.attempts().sparkSession(op.id(), op.attempt()).ifPresent(spark::release);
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

  private Verdict withoutLanding(Operation op) {
    if (op.claimSeconds() != null) {
      Optional<String> doubt = doubtAbout(op);
      if (doubt.isPresent()) {
        return open(Waiting.Reason.UNVERIFIABLE, doubt.get());
      } else if (!store.outside().credentialUsed(op.id())) {
        return orUnreachable(() -> expiredClaim(op));
      }
    }

    StatementError error =
        op.cancelRequested()
            ? Verdicts.cancelled()
            : StatementError.of(
                ErrorCode.ABANDONED,
                "The write's "
                    + (op.workflowId() == null ? "writer went away" : "workflow was ended")
                    + ", and nothing landed. Send it again.");
    return new Verdict.Aborted(op.attempt(), error, Proofs.nothingLanded(op));
  }

  /** Why a claim's write may have landed under no id or another, whatever the fence knows. */
  private Optional<String> doubtAbout(Operation claim) {
    if (!claim.attributable()) {
      return Optional.of(
          "Its writer bypasses the face, so no snapshot carries its id. Its writer closes it, or an operator reconciles it.");
    }
    return store.outside().strayCommitsSince(claim).stream()
        .findFirst()
        .map(
            stray ->
                "Operation "
                    + stray.id()
                    + " is an ambiguous or unclaimed commit by the same principal, and might be it.");
  }

  private Verdict expiredClaim(Operation claim) {
    Optional<ClaimWindow> window = ClaimWindow.of(lake, claim);
    if (window.isEmpty()
        || window.get().expired() > 0
        || window.get().inside().stream().anyMatch(s -> Signature.operationOf(s).isEmpty())) {
      return open(
          Waiting.Reason.UNVERIFIABLE,
          "The table has an unsigned snapshot from the claim's window, or has lost history of it.");
    }
    return new Verdict.Aborted(
        claim.attempt(),
        StatementError.of(ErrorCode.ABANDONED, "The claim expired, and nothing landed under it."),
        new Proof(
            Proof.Kind.ABSENCE,
            "The catalog shows no snapshot that could be this operation's "
                + window.get().describe()
                + "."));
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

  private static Verdict orUnreachable(Supplier<Verdict> look) {
    try {
      return look.get();
    } catch (JunctionException away) {
      return open(Waiting.Reason.CATALOG, away.detail());
    }
  }

  private static Verdict open(Waiting.Reason reason, String why) {
    return new Verdict.Unsettled(Waiting.of(reason, why));
  }
}
