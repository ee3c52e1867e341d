package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Upkeep;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Verdict;
import java.util.Optional;
import java.util.UUID;

/** Forensic reconciliation: aborts an entry only if its table gained nothing in its window. */
public final class Reconciler {
  private final Lake lake;

  public Reconciler(Lake lake) {
    this.lake = lake;
  }

  public Upkeep.Ruling reconcile(UUID id, boolean apply) {
    Operation op = lake.store().ledger().find(id).orElseThrow(() -> History.notFound(id));
    if (!op.open()) {
      return ruling(
          op, Upkeep.Finding.valueOf(op.outcome().name()), "The entry is closed already.", false);
    } else if (op.claimSeconds() == null || op.intent() != Operation.IntentState.NONE) {
      return unchanged(
          op,
          "The fence knows this entry's commits, so its workflow or ratify settles it. If it is unverifiable, an admin closes it.");
    } else if (!op.overdue()) {
      return unchanged(
          op, "Its claim lasts until " + op.deadline() + ", so its window is still open.");
    }
    if (lake.store()
        .datasets()
        .find(requireNonNull(op.datasetId()))
        .filter(table -> !lake.store().intents().unresolvedOn(table).isEmpty())
        .isPresent()) {
      return unchanged(
          op,
          "A commit to its table is unresolved, and might be it. Try again once that is settled.");
    }
    Optional<ClaimWindow> found;
    try {
      found = ClaimWindow.of(lake, op);
    } catch (JunctionException away) {
      return ruling(op, Upkeep.Finding.UNREACHABLE, away.detail(), false);
    }
    if (found.isEmpty()) {
      return unchanged(op, "Its table is no longer in the upstream catalog.");
    }
    ClaimWindow window = found.get();
    String counts =
        "Window "
            + window.describe()
            + ": "
            + window.inside().size()
            + " snapshots added, "
            + window.expired()
            + " expired, "
            + window.table().snapshots().size()
            + " in the table now. ";
    if (!window.inside().isEmpty() || window.expired() != 0) {
      return unchanged(op, counts + "One of them might be this operation's.");
    }
    Proof proof =
        new Proof(
            Proof.Kind.FORENSIC,
            counts + "The table gained no snapshot at all, so nothing landed.");
    Verdict verdict =
        new Verdict.Aborted(
            op.attempt(),
            StatementError.of(
                ErrorCode.ABANDONED,
                "The claim expired, and its table gained no snapshot while it lasted."),
            proof);
    return ruling(
        op, Upkeep.Finding.ABORTED, proof.detail(), apply && lake.settlement().close(id, verdict));
  }

  private Upkeep.Ruling unchanged(Operation op, String why) {
    return ruling(op, Upkeep.Finding.UNVERIFIABLE, why, false);
  }

  private Upkeep.Ruling ruling(
      Operation op, Upkeep.Finding finding, String detail, boolean applied) {
    return new Upkeep.Ruling(
        op.id(),
        lake.store().workspaces().get(op.workspaceId()).name(),
        op.target(),
        finding,
        detail,
        false,
        applied);
  }
}
