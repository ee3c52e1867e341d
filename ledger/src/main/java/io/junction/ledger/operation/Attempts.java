package io.junction.ledger.operation;

import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Grants;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.protocol.Claim;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The credentials of attempts. */
public final class Attempts {
  /**
   * What a credential stands for.
   *
   * @param admitted the ids and revisions of the datasets that the gate admitted
   */
  public record Holder(UUID operationId, int number, List<UUID> admitted, @Nullable Long moment) {}

  private final Database db;
  private final Ledger ledger;
  private final Operations operations;
  private final Grants grants;

  @Inject
  Attempts(Database db, Ledger ledger, Operations operations, Grants grants) {
    this.db = db;
    this.ledger = ledger;
    this.operations = operations;
    this.grants = grants;
  }

  /**
   * Gives a claimed attempt its credential. False if the attempt was revoked or already has one, so
   * an activity that stalled cannot start after the verdict.
   *
   * @param moment as of which it reads, if any
   * @param engine the name that its entry shows from now on. A transaction's goes on showing none
   */
  public boolean bind(
      Claim claim,
      Secret credential,
      UUID session,
      List<UUID> admitted,
      @Nullable Long moment,
      String engine) {
    return start(claim, credential, session, admitted, moment, engine).isPresent();
  }

  /** Binds an attempt that the worker carries out itself, and that reads no table through SQL. */
  public Optional<Caller.Attempt> bindLocal(Claim claim, Subject subject) {
    return bindLocal(claim, subject, List.of(), null, Statement.WORKER_ENGINE);
  }

  /** As {@link #bind}, for an attempt whose credential nobody gets. */
  public Optional<Caller.Attempt> bindLocal(
      Claim claim, Subject subject, List<UUID> admitted, @Nullable Long moment, String engine) {
    return start(claim, Secret.mint(Secret.Kind.ATTEMPT), null, admitted, moment, engine)
        .map(
            op ->
                new Caller.Attempt(
                    grants.rightsOf(subject), op, claim.attempt(), admitted, moment));
  }

  /** The entry with the attempt bound. */
  private Optional<Operation> start(
      Claim claim,
      Secret credential,
      @Nullable UUID session,
      List<UUID> admitted,
      @Nullable Long moment,
      String engine) {
    return db.transaction(
        h -> {
          Operation locked = operations.lock(claim.operationId());
          Optional<OperationState> started =
              ledger.apply(locked, new Event.Started(claim.attempt()));
          if (started.isPresent()) {
            h.execute(
                """
                WITH named AS (UPDATE operations SET engine = ? WHERE id = ? AND engine <> ?)
                INSERT INTO attempts (operation_id, number, credential_hash, spark_session, admitted, moment) VALUES (?, ?, ?, ?, ?, ?)
                """,
                engine,
                locked.id(),
                engine,
                locked.id(),
                claim.attempt(),
                credential.hash(),
                session,
                admitted.toArray(UUID[]::new),
                moment);
          }
          return started.map(locked::in);
        });
  }

  /** Opens another engine's lease, whose one attempt has this credential. */
  public UUID openLease(Opening lease, Secret credential) {
    return db.transaction(
        h -> {
          Operation op = operations.open(lease);
          h.execute(
              "INSERT INTO attempts (operation_id, number, credential_hash) VALUES (?, ?, ?)",
              op.id(),
              op.attempt(),
              credential.hash());
          return op.id();
        });
  }

  public void markUsed(UUID leaseId) {
    db.update("UPDATE attempts SET used = true WHERE operation_id = ? AND NOT used", leaseId);
  }

  public Optional<Holder> find(Secret credential) {
    return db.find(
        Holder.class,
        "SELECT operation_id, number, coalesce(admitted, '{}') AS admitted, moment FROM attempts WHERE credential_hash = ?",
        (Object) credential.hash());
  }

  /** The engine's session in which an attempt ran, if it got that far. */
  public Optional<UUID> session(UUID id, int attempt) {
    return db.find(
        UUID.class,
        "SELECT spark_session FROM attempts WHERE operation_id = ? AND number = ? AND spark_session IS NOT NULL",
        id,
        attempt);
  }
}
