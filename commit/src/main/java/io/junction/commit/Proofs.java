package io.junction.commit;

import io.junction.contract.Proof;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;

/** The wording of the proofs that the fence gives. */
public final class Proofs {
  private Proofs() {}

  /** For an operation whose intent has landed. */
  public static Proof landed(Operation op) {
    if (op.intentSnapshotId() != null) {
      return new Proof(
          Proof.Kind.CATALOG,
          "The catalog showed snapshot "
              + op.intentSnapshotId()
              + ", signed with this operation's id.");
    } else if (op.action() == Action.CREATE_TABLE) {
      return new Proof(
          Proof.Kind.CATALOG, "The catalog showed the table that this operation created.");
    } else if (op.action() == Action.ALTER_TABLE) {
      return new Proof(
          Proof.Kind.CATALOG, "The catalog showed the table property with this operation's id.");
    }
    return new Proof(
        Proof.Kind.INDEX,
        "The index changed in the transaction that marked this operation landed.");
  }

  /** For a revoked operation without an intent. */
  public static Proof nothingLanded(Operation op) {
    return new Proof(
        Proof.Kind.FENCE,
        op.intentSerial() == 0
            ? "The operation is revoked, and none of its commits passed the fence."
            : op.action() == Action.CREATE_TABLE
                ? "The upstream catalog did not show the new table, and its dataset is gone from the index."
                : "The operation is revoked, and other snapshots have taken the place of all its commits that passed the fence.");
  }
}
