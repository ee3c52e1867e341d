package io.junction.ledger.operation;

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
   */
  public boolean bind(Claim claim, Secret credential, @Nullable UUID session, List<UUID> admitted) {
    return bind(claim, credential, session, admitted, null);
  }

  /** The same for an attempt that reads as of a moment. */
  public boolean bind(
      Claim claim,
      Secret credential,
      @Nullable UUID session,
      List<UUID> admitted,
      @Nullable Long moment) {
    return db.transaction(
        h ->
            ledger.apply(claim.operationId(), new Event.Started(claim.attempt()))
                && h.execute(
                        "INSERT INTO attempts (operation_id, number, credential_hash, spark_session, admitted, moment) VALUES (?, ?, ?, ?, ?, ?)",
                        claim.operationId(),
                        claim.attempt(),
                        credential.hash(),
                        session,
                        admitted.toArray(UUID[]::new),
                        moment)
                    == 1);
  }

  /** Binds an attempt in which no engine takes part, so nobody gets its credential. */
  public Optional<Caller.Attempt> bindLocal(Claim claim, Subject subject) {
    if (!bind(claim, Secret.mint(Secret.Kind.ATTEMPT), null, List.of())) {
      return Optional.empty();
    }
    Operation op = ledger.get(claim.operationId());
    return Optional.of(
        new Caller.Attempt(grants.rightsOf(subject), op, claim.attempt(), List.of()));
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
