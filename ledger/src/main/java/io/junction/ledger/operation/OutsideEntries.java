package io.junction.ledger.operation;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Text;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The entries of writers other than our workflow, and their claims. */
public final class OutsideEntries {
  /** Such an entry has one attempt, live from the start. */
  public static final int ATTEMPT = 1;

  /** The writer of the empty snapshots with which the fence uses up a sequence number. */
  public static final String FENCE = "fence";

  /**
   * Who writes.
   *
   * @param engine its name, as the writer's HTTP client gave it
   */
  public record Writer(UUID workspaceId, String principal, String writer, @Nullable String engine) {
    public static Writer engine(Subject subject, @Nullable String userAgent) {
      return new Writer(
          subject.workspace().id(),
          subject.principal(),
          "engine",
          userAgent == null ? null : Text.shorten(Text.oneLine(userAgent), 200));
    }
  }

  private final Database db;
  private final Ledger ledger;

  public OutsideEntries(Database db, Ledger ledger) {
    this.db = db;
    this.ledger = ledger;
  }

  /** Opens an entry for a change that has reached the face. Ratify takes it after its lifetime. */
  public Operation open(
      Writer writer,
      String verb,
      Action action,
      String target,
      @Nullable UUID datasetId,
      Duration lifetime) {
    UUID id = UUID.randomUUID();
    db.run(
        h ->
            h.execute(
                """
        INSERT INTO operations (id, workspace_id, principal, writer, engine, verb, action, target, target_key,
          dataset_id, deadline, step, attempt, attempt_state, attempts_run)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, clock_timestamp() + make_interval(secs => ?), 'execute', 1, 'bound', 1)
        """,
                id,
                writer.workspaceId(),
                writer.principal(),
                writer.writer(),
                writer.engine(),
                verb,
                action,
                target,
                Names.key(target),
                datasetId,
                lifetime.toSeconds()));
    return ledger.get(id);
  }

  /** Gives an entry a line that says what it changes, which stands in for its SQL. */
  public void describe(UUID id, String change) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET sql = ? WHERE id = ?",
                Text.shorten(Text.oneLine(change), 2_000),
                id));
  }

  /** Opens an entry that claims a table for a commit still to come. */
  public UUID claim(
      Writer writer,
      Dataset table,
      long lastSequence,
      boolean attributable,
      Duration lifetime,
      Secret credential) {
    return db.transaction(
        h -> {
          UUID id =
              open(writer, "COMMIT", Action.WRITE_DATA, table.fullName(), table.id(), lifetime)
                  .id();
          Waiting waiting =
              Waiting.of(
                  Waiting.Reason.WRITER, "Its writer has claimed the table and not committed yet.");
          h.execute(
              "UPDATE operations SET attributable = ?, claim_seconds = ?, opened_sequence = ?, step = 'claim', waiting = ? WHERE id = ?",
              attributable,
              lifetime.toSeconds(),
              lastSequence,
              waiting,
              id);
          h.execute(
              "INSERT INTO attempts (operation_id, number, credential_hash) VALUES (?, ?, ?)",
              id,
              ATTEMPT,
              credential.hash());
          return id;
        });
  }

  /** Extends a claim by its lifetime. False if it is no longer live. */
  public boolean renew(UUID id) {
    return db.query(
            h ->
                h.execute(
                    """
        UPDATE operations SET deadline = clock_timestamp() + make_interval(secs => claim_seconds)
        WHERE id = ? AND claim_seconds IS NOT NULL AND attempt_state = 'bound' AND deadline > clock_timestamp()
        """,
                    id))
        == 1;
  }

  /** The claims that a commit by this principal, made with an ordinary token, could belong to. */
  public List<Operation> liveClaims(Dataset table, String principal) {
    return ledger.where(
        """
        workspace_id = ? AND dataset_id = ? AND outcome = 'open' AND principal = ? AND claim_seconds IS NOT NULL
          AND attributable AND attempt_state = 'bound' AND intent <> 'landed' AND deadline > clock_timestamp()
          AND NOT EXISTS (SELECT FROM attempts WHERE operation_id = operations.id AND used)
        """,
        table.workspaceId(),
        table.id(),
        principal);
  }

  public void markCredentialUsed(UUID id) {
    db.run(
        h -> h.execute("UPDATE attempts SET used = true WHERE operation_id = ? AND NOT used", id));
  }

  /** Whether the claim's writer came to the face with its credential, and so is fully fenced. */
  public boolean credentialUsed(UUID id) {
    return db.query(
            h ->
                h.select("SELECT count(*) FROM attempts WHERE operation_id = ? AND used", id)
                    .mapTo(Long.class)
                    .one())
        > 0;
  }

  /** The ambiguous or unclaimed commits of a claim's principal on its table since it opened. */
  public List<Operation> strayCommitsSince(Operation claim) {
    return ledger.where(
        """
        dataset_id = ? AND principal = ? AND writer = 'engine' AND claim_seconds IS NULL
          AND action = 'write_data' AND intent <> 'none' AND seq > (SELECT seq FROM operations WHERE id = ?)
        ORDER BY seq LIMIT 10
        """,
        requireNonNull(claim.datasetId()),
        claim.principal(),
        claim.id());
  }
}
