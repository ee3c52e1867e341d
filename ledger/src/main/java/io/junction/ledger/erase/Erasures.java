package io.junction.ledger.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.contract.Proof;
import io.junction.contract.Receipt;
import io.junction.ledger.db.Database;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Claim;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.mapper.Nested;
import org.jspecify.annotations.Nullable;

/** How far each erasure has got. Only its live attempt can change that. */
public final class Erasures {
  /** How often an erasure deletes rows that other writes keep bringing back. */
  public static final int MAX_ROUNDS = 3;

  private static final Proof FINISHED =
      new Proof(Proof.Kind.INDEX, "Each stage of the erasure was recorded once it was done.");

  /** A moment in the ledger: its last entry, and its time. */
  public record Barrier(long seq, Instant at) {}

  /**
   * Where an erasure stands within its receipt's stage.
   *
   * @param round from 1
   * @param barriers how many it has passed in this round
   * @param barrier the latest that it has set
   * @param waitsFor an operation that has to end before it goes on
   */
  public record Progress(
      Receipt receipt,
      int round,
      int barriers,
      @Nested("barrier") Barrier barrier,
      @Nullable UUID waitsFor) {}

  private final Database db;
  private final Operations operations;
  private final Ledger ledger;

  @Inject
  Erasures(Database db, Operations operations, Ledger ledger) {
    this.db = db;
    this.operations = operations;
    this.ledger = ledger;
  }

  /** The id of a round's DELETE. It follows from the round, so that a second start is a replay. */
  public static UUID deleteId(UUID erasure, int round) {
    return UUID.nameUUIDFromBytes((erasure + "/delete/" + round).getBytes(UTF_8));
  }

  public Optional<Progress> find(UUID id) {
    return db.find(
        Progress.class,
        """
        SELECT o.receipt, e.round, e.barriers, e.barrier_seq, e.barrier_at, e.waits_for
        FROM erasures e JOIN operations o ON o.id = e.operation_id WHERE o.id = ?
        """,
        id);
  }

  public Barrier now() {
    return db.one(Barrier.class, "SELECT max(seq) AS seq, clock_timestamp() AS at FROM operations");
  }

  /** False if the attempt is no longer live. */
  public boolean save(Claim claim, Progress progress) {
    return operations.transaction(
        () -> {
          if (!saveReceipt(claim, progress.receipt())) {
            return false;
          }
          db.update("DELETE FROM erasures WHERE operation_id = ?", claim.operationId());
          return db.tryUpdate(
              "INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?)",
              claim.operationId(),
              progress.round(),
              progress.barriers(),
              progress.barrier().seq(),
              progress.barrier().at(),
              progress.waitsFor());
        });
  }

  /** False if the attempt is no longer live. */
  public boolean saveReceipt(Claim claim, Receipt receipt) {
    return operations.transaction(
        () ->
            operations.lock(claim.operationId()).live(claim.attempt())
                && db.tryUpdate(
                    "UPDATE operations SET receipt = ? WHERE id = ?",
                    receipt,
                    claim.operationId()));
  }

  /**
   * Closes the entry, which also deletes its staged condition. False if the attempt is too late.
   */
  public boolean finish(Claim claim, Receipt receipt) {
    UUID id = claim.operationId();
    return operations.transaction(
        () -> {
          if (!ledger.apply(id, new Event.IndexChanged(claim.attempt(), FINISHED))) {
            return false;
          }
          db.update("DELETE FROM erasures WHERE operation_id = ?", id);
          return db.tryUpdate("UPDATE operations SET receipt = ? WHERE id = ?", receipt, id);
        });
  }
}
