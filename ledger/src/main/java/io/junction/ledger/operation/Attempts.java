package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Secret;
import io.junction.ledger.db.Columns;
import io.junction.ledger.db.Database;
import io.junction.protocol.Claim;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An operation's attempts and their credentials. At most one attempt is live. */
public final class Attempts {
  /**
   * What a credential stands for.
   *
   * @param admitted the revisions of the datasets that the gate admitted; null for another engine
   */
  public record Attempt(UUID operationId, int number, @Nullable List<UUID> admitted) {}

  private final Database db;
  private final Ledger ledger;
  private final Turns turns;

  public Attempts(Database db, Ledger ledger) {
    this.db = db;
    this.ledger = ledger;
    this.turns = new Turns(db);
  }

  /** Numbers the next attempt, unless the operation must wait or has only to be settled. */
  public Claim claim(UUID id) {
    return db.transaction(
        h -> {
          Operation op = ledger.lock(id);
          if (!op.open()
              || op.intent() != Operation.IntentState.NONE
              || op.unwanted()
              || op.refusedUpstream().isPresent()) {
            return new Claim(id, op.attempt(), false, null, op.timeLeft());
          }
          Optional<UUID> blocker = turns.blockerOf(id);
          if (blocker.isPresent()) {
            Waiting waiting =
                new Waiting(
                    Waiting.Reason.TURN,
                    blocker.get(),
                    "Operation " + blocker.get() + " has the turn on " + op.target() + ".");
            setWaiting(id, waiting);
            return new Claim(id, op.attempt(), false, waiting, op.timeLeft());
          } else if (op.attemptState() == Operation.AttemptState.CLAIMED) {
            return new Claim(id, op.attempt(), true, null, op.timeLeft());
          }
          h.execute(
              """
          UPDATE operations SET attempt = attempt + 1, attempt_state = 'claimed', step = 'claim', refusal = NULL, previewed = false, stopped_rows = NULL,
                waiting = CASE WHEN attempt > 0 THEN waiting END
          WHERE id = ?
          """,
              id);
          return new Claim(id, op.attempt() + 1, true, null, op.timeLeft());
        });
  }

  /**
   * Gives a claimed attempt its credential. False if the attempt was revoked or already has one, so
   * an activity that stalled cannot start after the verdict.
   */
  public boolean bind(
      Claim claim, Secret credential, @Nullable UUID sparkSession, List<UUID> admitted) {
    return db.query(
            h ->
                h.execute(
                    """
        WITH bound AS (
          UPDATE operations SET attempt_state = 'bound', attempts_run = attempts_run + 1, step = 'execute', waiting = NULL
          WHERE id = ? AND attempt = ? AND attempt_state = 'claimed' AND outcome = 'open' RETURNING id, attempt)
        INSERT INTO attempts (operation_id, number, credential_hash, spark_session, admitted)
        SELECT id, attempt, ?, CAST(? AS uuid), ? FROM bound
        """,
                    claim.operationId(),
                    claim.attempt(),
                    credential.hash(),
                    sparkSession,
                    admitted.toArray(UUID[]::new)))
        == 1;
  }

  public Optional<Attempt> find(Secret credential) {
    return db.query(
        h ->
            h.select(
                    "SELECT operation_id, number, admitted FROM attempts WHERE credential_hash = ?",
                    (Object) credential.hash())
                .map(Columns.to(Attempt.class))
                .findOne());
  }

  /** The Spark session in which an attempt ran, if it got that far. */
  public Optional<UUID> sparkSession(UUID id, int attempt) {
    return db.query(
        h ->
            h.select(
                    "SELECT spark_session FROM attempts WHERE operation_id = ? AND number = ? AND spark_session IS NOT NULL",
                    id,
                    attempt)
                .mapTo(UUID.class)
                .findOne());
  }

  /**
   * Notes that an attempt ended in a fault, once however often it is said. Returns how many have,
   * less those under which Spark stopped.
   */
  public int countFault(Claim claim) {
    return db.query(
        h ->
            h.select(
                    """
        UPDATE operations SET faulty_attempts = array_append(array_remove(faulty_attempts, ?), ?)
        WHERE id = ? AND outcome = 'open'
        RETURNING cardinality(faulty_attempts) - (SELECT count(*) FROM spark_losses WHERE statement_id = id AND NOT unconfirmed)
        """,
                    claim.attempt(),
                    claim.attempt(),
                    claim.operationId())
                .mapTo(Integer.class)
                .findOne()
                .orElse(0));
  }

  /** Notes that an attempt met an unexpected exception. Returns how many have. */
  public int countUnexpected(Claim claim) {
    return db.query(
        h ->
            h.select(
                    """
        UPDATE operations SET unexpected_attempts = array_append(array_remove(unexpected_attempts, ?), ?)
        WHERE id = ? AND outcome = 'open' RETURNING cardinality(unexpected_attempts)
        """,
                    claim.attempt(),
                    claim.attempt(),
                    claim.operationId())
                .mapTo(Integer.class)
                .findOne()
                .orElse(0));
  }

  /** Ends an attempt's right to commit. A newer attempt is left alone. */
  public void revoke(UUID id, int attempt) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET attempt_state = 'revoked', step = 'confirm' WHERE id = ? AND attempt = ? AND outcome = 'open'",
                id,
                attempt));
  }

  /** Revokes an attempt that the face refuses, and keeps the reason for the statement's error. */
  public void refuse(UUID id, int attempt, StatementError reason) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET attempt_state = 'revoked', refusal = ? WHERE id = ? AND attempt = ? AND attempt_state = 'bound'",
                reason,
                id,
                attempt));
  }

  /**
   * Revokes an attempt whose commit is not to land, and keeps the rows that it would have changed.
   *
   * @param refusal null for a dry run that worked
   */
  public void stop(
      UUID id, int attempt, @Nullable AffectedRows rows, @Nullable StatementError refusal) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET attempt_state = 'revoked', stopped_rows = ?, refusal = ?, previewed = ? WHERE id = ? AND attempt = ? AND attempt_state = 'bound'",
                rows,
                refusal,
                refusal == null,
                id,
                attempt));
  }

  /** Revokes whichever attempt is live and lets no other start. */
  public void cancel(UUID id) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET cancel_requested = true, attempt_state = 'revoked' WHERE id = ? AND outcome = 'open'",
                id));
  }

  public void setWaiting(UUID id, Waiting waiting) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET waiting = ? WHERE id = ? AND outcome = 'open' AND waiting IS DISTINCT FROM ?",
                waiting,
                id,
                waiting));
  }
}
