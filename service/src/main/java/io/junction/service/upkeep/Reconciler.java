package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;

import io.junction.commit.Settlement;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Upkeep;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.protocol.Verdict;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.UUID;

/** Forensic reconciliation: aborts an entry only if its table gained nothing in its window. */
public final class Reconciler {

  private final Operations operations;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final Settlement settlement;
  private final Workspaces workspaces;

  @Inject
  Reconciler(
      Operations operations,
      TableIndex index,
      UpstreamCommits upstream,
      Settlement settlement,
      Workspaces workspaces) {
    this.operations = operations;
    this.index = index;
    this.upstream = upstream;
    this.settlement = settlement;
    this.workspaces = workspaces;
  }

  public Upkeep.Ruling reconcile(UUID id, boolean apply) {
    Operation op = operations.find(id).orElseThrow(() -> History.notFound(id));
    if (!op.open()) {
      return ruling(
          op, Upkeep.Finding.valueOf(op.outcome().name()), "The entry is closed already.", false);
    }
    if (!(op.driver() instanceof Driver.Lease lease) || op.committing()) {
      return unchanged(
          op,
          "The fence knows this entry's commits, so its workflow or ratify settles it. If it is unverifiable, an admin closes it.");
    }
    if (!op.overdue()) {
      return unchanged(
          op, "Its claim lasts until " + op.state().deadline() + ", so its window is still open.");
    }
    if (index
        .find(requireNonNull(op.datasetId()))
        .filter(table -> !operations.committingTo(table).isEmpty())
        .isPresent()) {
      return unchanged(
          op,
          "A commit to its table is unresolved, and might be it. Try again once that is settled.");
    }
    Optional<LeaseWindow> found;
    try {
      found = LeaseWindow.of(op, lease, index, upstream);
    } catch (JunctionException unavailable) {
      return ruling(op, Upkeep.Finding.UNREACHABLE, unavailable.detail(), false);
    }
    if (found.isEmpty()) {
      return unchanged(op, "Its table is no longer in the upstream catalog.");
    }
    LeaseWindow window = found.get();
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
        op, Upkeep.Finding.ABORTED, proof.detail(), apply && settlement.close(id, verdict));
  }

  private Upkeep.Ruling unchanged(Operation op, String why) {
    return ruling(op, Upkeep.Finding.UNVERIFIABLE, why, false);
  }

  private Upkeep.Ruling ruling(
      Operation op, Upkeep.Finding finding, String detail, boolean applied) {
    return new Upkeep.Ruling(
        op.id(),
        workspaces.get(op.workspaceId()).name(),
        op.target(),
        finding,
        detail,
        false,
        applied);
  }
}
