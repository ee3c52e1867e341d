package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.StatementError;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Staging;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fence's durable half. A commit is stored here before it is forwarded, and from then on its
 * operation cannot be closed as aborted until the intent is known to be lost.
 */
public final class Intents {
  /**
   * A commit about to be forwarded.
   *
   * @param request the exact signed request
   * @param snapshotId null for a create without data, and for a change of metadata alone
   * @param sequenceNumber that of its first snapshot
   * @param earlierSnapshotIds those that it adds before its last
   */
  public record Intent(
      String request,
      @Nullable Long snapshotId,
      long sequenceNumber,
      @Nullable AffectedRows rows,
      List<Long> earlierSnapshotIds) {}

  /** What became of an attempt to store an intent. */
  public enum Stored {
    YES,
    /** The attempt is revoked, the operation has an intent already, or a copy was refused. */
    FENCED,
    /** The dataset was dropped or abandoned. */
    DATASET_GONE,
    /** A snapshot with this sequence number or a higher one was expired, so the number is used. */
    NUMBER_USED
  }

  private static final String LOSE =
      "intent = 'none', intent_request = NULL, intent_snapshot_id = NULL, intent_rows = NULL, ";

  /** How long the request that brought another engine's commit may go on sending it. */
  private static final Duration SENDER_TIME = Duration.ofSeconds(10);

  private final Database db;
  private final Ledger ledger;
  private final Staging staging;

  public Intents(Database db, Ledger ledger) {
    this.db = db;
    this.ledger = ledger;
    this.staging = new Staging(db);
  }

  /** The point of no return. Fails with a duplicate if a new table's name is taken. */
  public Stored store(UUID id, int attempt, Dataset dataset, Intent intent) {
    return db.transaction(
        h -> {
          Operation op = ledger.lock(id);
          if (!op.mayCommit(attempt) || wasRefused(op, intent)) {
            return Stored.FENCED;
          }
          if (dataset.state() == Dataset.Stage.PENDING) {
            if (!staging.reserve(dataset)) {
              return Stored.DATASET_GONE;
            }
          } else {
            // The share lock keeps a drop or an expiry from slipping between this look and the
            // intent.
            Optional<Long> expired =
                h.select(
                        "SELECT expired_sequence FROM datasets WHERE id = ? AND state = 'live' FOR SHARE",
                        dataset.id())
                    .mapTo(Long.class)
                    .findOne();
            if (expired.isEmpty()) {
              return Stored.DATASET_GONE;
            } else if (intent.snapshotId() != null && expired.get() >= intent.sequenceNumber()) {
              return Stored.NUMBER_USED;
            }
          }
          h.execute(
              """
          UPDATE operations SET intent = 'unresolved', intent_serial = intent_serial + 1, dataset_id = ?,
            intent_request = ?, intent_snapshot_id = ?, intent_rows = ?, intent_refusal = NULL,
            earlier_snapshot_ids = nullif(CAST(? AS bigint[]), '{}'),
            intent_sender_until = CASE WHEN writer = 'engine' THEN clock_timestamp() + make_interval(secs => ?) END
          WHERE id = ?
          """,
              dataset.id(),
              intent.request(),
              intent.snapshotId(),
              intent.rows(),
              intent.earlierSnapshotIds().toArray(Long[]::new),
              SENDER_TIME.toSeconds(),
              id);
          return Stored.YES;
        });
  }

  /** The stored request of this entry's intent. Empty if that intent was resolved since. */
  public Optional<String> request(Operation op) {
    return db.query(
        h ->
            h.select(
                    "SELECT intent_request FROM operations WHERE id = ? AND intent_serial = ? AND intent = 'unresolved'",
                    op.id(),
                    op.intentSerial())
                .mapTo(String.class)
                .findOne());
  }

  /** Records that the intent with this entry's serial landed. A new table becomes visible. */
  public void land(Operation op) {
    db.inTransaction(
        h -> {
          int landed =
              h.execute(
                  "UPDATE operations SET intent = 'landed', intent_request = NULL WHERE id = ? AND intent_serial = ? AND intent = 'unresolved'",
                  op.id(),
                  op.intentSerial());
          if (landed == 1 && op.action() == Action.CREATE_TABLE) {
            staging.publish(op.id());
          }
        });
  }

  /** Clears the intent with this entry's serial, which can never land. */
  public void lose(Operation op) {
    whileUnresolved(op, LOSE + "intent_refusal = NULL");
  }

  /** The same for one that was given up because the upstream refuses it. That ends the write. */
  public void loseToRefusal(Operation op, StatementError refusal) {
    whileUnresolved(
        op, LOSE + "intent_refusal = ?, refusal = ?, attempt_state = 'revoked'", refusal, refusal);
  }

  /** Keeps the upstream's refusal of the latest copy, or forgets that of an earlier one. */
  public void noteRefusal(Operation op, @Nullable StatementError refusal) {
    whileUnresolved(op, "intent_refusal = CAST(? AS jsonb)", refusal);
  }

  /** Called before another engine is told "unknown". Nobody sends its commit again from then on. */
  public void dismissSender(Operation op) {
    whileUnresolved(op, "intent_sender_until = NULL");
  }

  private void whileUnresolved(Operation op, String changes, @Nullable Object... values) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET "
                    + changes
                    + " WHERE id = ? AND intent_serial = ? AND intent = 'unresolved'",
                Stream.concat(Arrays.stream(values), Stream.of(op.id(), op.intentSerial()))
                    .toArray()));
  }

  /** Marks a locked entry landed, in the transaction that changes the index for it. */
  public void landInIndex(UUID id) {
    db.run(
        h ->
            h.execute(
                "UPDATE operations SET intent = 'landed', intent_serial = intent_serial + 1 WHERE id = ?",
                id));
  }

  /** The entries with an unresolved intent on this dataset. */
  public List<Operation> unresolvedOn(Dataset dataset) {
    return ledger.where(
        "workspace_id = ? AND dataset_id = ? AND outcome = 'open' AND intent = 'unresolved'",
        dataset.workspaceId(),
        dataset.id());
  }

  /** Other engines' entries with an unresolved intent. */
  public List<Operation> unresolvedOfEngines(UUID workspaceId) {
    return ledger.where(
        "workspace_id = ? AND outcome = 'open' AND intent = 'unresolved' AND writer = 'engine'",
        workspaceId);
  }

  /**
   * Keeps new intents off a dataset until the surrounding transaction ends. False if it has an
   * unresolved one, whose evidence a drop or an expiry could destroy.
   */
  public boolean holdQuiet(Dataset dataset) {
    db.run(h -> h.execute("SELECT FROM datasets WHERE id = ? FOR UPDATE", dataset.id()));
    return unresolvedOn(dataset).isEmpty();
  }

  /** Notes the highest sequence number about to be expired. False if the dataset is not quiet. */
  public boolean allowExpiry(Dataset dataset, long sequenceNumber) {
    return db.transaction(
        h ->
            holdQuiet(dataset)
                && h.execute(
                        "UPDATE datasets SET expired_sequence = greatest(expired_sequence, ?) WHERE id = ?",
                        sequenceNumber,
                        dataset.id())
                    == 1);
  }

  /**
   * Keeps every copy of a token's commit out from now on, before the token is told of a refusal. An
   * attempt is revoked instead. A token that never existed can have no copy under way.
   */
  public void shutOut(UUID workspaceId, long snapshotId) {
    db.inTransaction(
        h -> {
          lockSnapshot(snapshotId);
          h.execute(
              "INSERT INTO refused_snapshots VALUES (?, ?) ON CONFLICT DO NOTHING",
              workspaceId,
              snapshotId);
        });
  }

  /** Forgets refusals that no stalled request can have outlived. */
  public void pruneRefusals() {
    db.run(h -> h.execute("DELETE FROM refused_snapshots WHERE at < now() - interval '7 days'"));
  }

  private boolean wasRefused(Operation op, Intent intent) {
    if (op.workflowId() != null || intent.snapshotId() == null) {
      return false;
    }
    lockSnapshot(intent.snapshotId());
    return db.query(
            h ->
                h.select(
                        "SELECT count(*) FROM refused_snapshots WHERE workspace_id = ? AND snapshot_id = ?",
                        op.workspaceId(),
                        intent.snapshotId())
                    .mapTo(Long.class)
                    .one())
        > 0;
  }

  private void lockSnapshot(long snapshotId) {
    db.run(h -> h.execute("SELECT pg_advisory_xact_lock(?)", snapshotId));
  }
}
