package io.junction.service.upkeep;

import io.junction.commit.Lake;
import io.junction.commit.Proofs;
import io.junction.commit.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Verdict;
import io.junction.service.write.Verdicts;
import java.util.Optional;
import java.util.function.Supplier;

/** The verdicts on entries that nobody drives. Only here can an abort rest on absence. */
final class Undriven {
  private final Lake lake;
  private final Store store;

  Undriven(Lake lake) {
    this.lake = lake;
    this.store = lake.store();
  }

  /** What settling would find, changing nothing. */
  Verdict preview(Operation op) {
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
                      "Its commit is past the fence and not in the catalog yet. Applying settles it.");
              case UNVERIFIABLE ->
                  open(
                      Waiting.Reason.UNVERIFIABLE,
                      "The history that would show its commit was removed from the upstream catalog.");
            });
  }

  Verdict withoutLanding(Operation op) {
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
