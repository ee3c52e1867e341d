package io.junction.service.upkeep;

import io.junction.commit.IntentResolver;
import io.junction.commit.Proofs;
import io.junction.commit.Settlement;
import io.junction.commit.Signature;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.protocol.Verdict;
import io.junction.service.write.Verdicts;
import io.junction.service.write.Workflows;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.function.Supplier;

/** The verdicts on entries that nobody drives. Only here can an abort rest on absence. */
public final class Undriven {

  private final Ledger ledger;
  private final Operations operations;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final IntentResolver resolver;
  private final Settlement settlement;
  private final Workflows workflows;

  @Inject
  Undriven(
      Ledger ledger,
      Operations operations,
      TableIndex index,
      UpstreamCommits upstream,
      IntentResolver resolver,
      Settlement settlement,
      Workflows workflows) {
    this.ledger = ledger;
    this.operations = operations;
    this.index = index;
    this.upstream = upstream;
    this.resolver = resolver;
    this.settlement = settlement;
    this.workflows = workflows;
  }

  /** Whether an open entry's workflow is gone, or any other driver's time is up. */
  public boolean isUndriven(Operation op) {
    return op.driver() instanceof Driver.Workflow workflow
        ? !workflows.running(workflow.id())
        : op.overdue();
  }

  /**
   * Settles an entry, and closes it if the verdict is final.
   *
   * @param holdAbsence whether an abort that rests on absence must wait for an operator
   */
  public Verdict settle(Operation op, boolean holdAbsence) {
    Verdict verdict = settlement.confirm(op.id(), op.attempt(), this::withoutLanding);
    if (holdAbsence && restsOnAbsence(verdict)) {
      ledger.apply(
          op.id(),
          new Event.Delayed(
              Waiting.of(
                  Waiting.Reason.WRITER,
                  "Its claim expired with no commit. Ratify's abort breaker holds it until an operator applies ratify.")));
    } else {
      settlement.close(op.id(), verdict);
    }
    return verdict;
  }

  static boolean restsOnAbsence(Verdict verdict) {
    return verdict instanceof Verdict.Aborted aborted
        && aborted.proof().kind() == Proof.Kind.ABSENCE;
  }

  /** What settling an open entry would find, changing nothing. */
  Verdict preview(Operation op) {
    if (!op.committing()) {
      return withoutLanding(op);
    }
    return orUnreachable(
        () ->
            switch (resolver.evidenceOn(op)) {
              case LANDED -> new Verdict.Committed(Proofs.landed(op));
              case LOST -> withoutLanding(op);
              case UNDECIDED ->
                  open(
                      Waiting.Reason.CATALOG,
                      "Its commit is past the fence and not in the catalog yet. Applying settles it.");
              case UNVERIFIABLE ->
                  open(
                      Waiting.Reason.UNVERIFIABLE,
                      "The history that would show its commit was removed from the upstream catalog.");
            });
  }

  private Verdict withoutLanding(Operation op) {
    if (op.driver() instanceof Driver.Lease lease) {
      Optional<String> doubt = doubtAbout(op, lease);
      if (doubt.isPresent()) {
        return open(Waiting.Reason.UNVERIFIABLE, doubt.get());
      } else if (!lease.credentialUsed()) {
        return orUnreachable(() -> expiredLease(op, lease));
      }
    }

    StatementError error =
        op.state().cancelRequested()
            ? Verdicts.cancelled()
            : StatementError.of(
                ErrorCode.ABANDONED,
                "The write's "
                    + (op.hasWorkflow() ? "workflow was ended" : "writer went away")
                    + ", and nothing landed. Send it again.");
    return new Verdict.Aborted(op.attempt(), error, Proofs.nothingLanded(op));
  }

  /** Why a lease's write may have landed under no id or another, whatever the fence knows. */
  private Optional<String> doubtAbout(Operation op, Driver.Lease lease) {
    if (!lease.attributable()) {
      return Optional.of(
          "Its writer bypasses the face, so no snapshot carries its id. Its writer closes it, or an operator reconciles it.");
    }
    return operations
        .strayCommitSince(op)
        .map(
            stray ->
                "Operation "
                    + stray.id()
                    + " is an ambiguous or unclaimed commit by the same principal, and might be it.");
  }

  private Verdict expiredLease(Operation op, Driver.Lease lease) {
    Optional<LeaseWindow> window = LeaseWindow.of(op, lease, index, upstream);
    if (window.isEmpty()
        || window.get().expired() > 0
        || window.get().inside().stream().anyMatch(s -> Signature.operationOf(s).isEmpty())) {
      return open(
          Waiting.Reason.UNVERIFIABLE,
          "The table has an unsigned snapshot from the claim's window, or has lost history of it.");
    }
    return new Verdict.Aborted(
        op.attempt(),
        StatementError.of(ErrorCode.ABANDONED, "The claim expired, and nothing landed under it."),
        new Proof(
            Proof.Kind.ABSENCE,
            "The catalog shows no snapshot that could be this operation's "
                + window.get().describe()
                + "."));
  }

  private static Verdict orUnreachable(Supplier<Verdict> look) {
    try {
      return look.get();
    } catch (JunctionException unavailable) {
      return open(Waiting.Reason.CATALOG, unavailable.detail());
    }
  }

  private static Verdict open(Waiting.Reason reason, String why) {
    return new Verdict.Unsettled(Waiting.of(reason, why));
  }
}
