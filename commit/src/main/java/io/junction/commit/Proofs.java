package io.junction.commit;

import static java.util.stream.Collectors.joining;

import io.junction.contract.Proof;
import io.junction.ledger.operation.Intent;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.Action;
import java.util.Objects;

/** The wording of the proofs that the fence gives. */
public final class Proofs {
  private Proofs() {}

  /** For an operation whose intents have landed. */
  public static Proof landed(Operation op) {
    String snapshots =
        op.intents().stream()
            .map(Intent::snapshotId)
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .collect(joining(" and "));
    String seen =
        !snapshots.isEmpty()
            ? "snapshot " + snapshots + ", signed with this operation's id"
            : op.action() == Action.CREATE_TABLE
                ? "the table that this operation created"
                : "the table property with this operation's id";
    return new Proof(Proof.Kind.CATALOG, "The catalog showed " + seen + ".");
  }

  static Proof indexChanged(String note) {
    return new Proof(
        Proof.Kind.INDEX,
        ("The index changed in the transaction that marked this operation landed. " + note)
            .strip());
  }

  /** For upkeep that changed no table's metadata. */
  static Proof noted(String note) {
    return new Proof(Proof.Kind.INDEX, note);
  }

  /** For a revoked operation without an intent. */
  public static Proof nothingLanded(Operation op) {
    return new Proof(
        Proof.Kind.FENCE,
        op.state().intentSerial() == 0
            ? "The operation is revoked, and none of its commits passed the fence."
            : op.action() == Action.CREATE_TABLE
                ? "The upstream catalog did not show the new table, and its dataset is gone from the index."
                : "The operation is revoked, and other snapshots have taken the place of all its commits that passed the fence.");
  }
}
