package io.junction.ledger.operation;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Text;
import io.junction.ledger.access.Need;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Names;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds transactions and their statements. */
public final class Transactions {
  /** The most statements of a transaction. */
  public static final int MAX_STATEMENTS = 1_000;

  /** The most tables that it changes. */
  public static final int MAX_TABLES = 100;

  /**
   * A script or an open transaction.
   *
   * @param run how often a script has started over
   * @param moment the stamp as of which it reads, from its first statement on
   */
  public record Transaction(
      UUID id,
      String principal,
      String writer,
      boolean script,
      int run,
      @Nullable Long moment,
      Outcome outcome) {}

  /** The latest statement of a script's present run, with its number from 1. */
  public record Latest(UUID id, int number) {}

  /**
   * A table that a transaction has changed.
   *
   * @param committedTo whether it exists outside, and is to get a commit
   */
  public record Changed(UUID datasetId, boolean committedTo) {}

  private static final String SELECT =
      "SELECT id, principal, writer, script, run, moment, outcome FROM operations WHERE ";

  private final Database db;

  @Inject
  Transactions(Database db) {
    this.db = db;
  }

  public Transaction get(UUID id) {
    return db.one(Transaction.class, SELECT + "id = ?", id);
  }

  /** The transaction with this id, or the latest of this name. */
  public Optional<Transaction> find(UUID workspaceId, String idOrName) {
    Optional<UUID> id = asId(idOrName);
    return id.isPresent()
        ? db.find(
            Transaction.class,
            SELECT + "workspace_id = ? AND id = ? AND action = 'transaction' AND parent_id IS NULL",
            workspaceId,
            id.get())
        : db.find(
            Transaction.class,
            SELECT + "workspace_id = ? AND name_key = ? ORDER BY seq DESC LIMIT 1",
            workspaceId,
            Names.key(Text.storable(idOrName)));
  }

  public static Optional<UUID> asId(String text) {
    return text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")
        ? Optional.of(UUID.fromString(text))
        : Optional.empty();
  }

  public static JunctionException nameTaken(String name) {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "A transaction named " + name + " is open. End it first, or choose another name.");
  }

  /** Sets its moment unless it has one, and returns the one that holds. */
  public long fixMoment(Transaction transaction, long moment) {
    return db.find(
            Long.class,
            "UPDATE operations SET moment = coalesce(moment, ?) WHERE id = ? AND run = ? RETURNING moment",
            moment,
            transaction.id(),
            transaction.run())
        .orElse(moment);
  }

  public Optional<Latest> latest(Transaction script) {
    return db.find(
        Latest.class,
        "SELECT id, count(*) OVER () AS number FROM operations WHERE parent_id = ? AND run = ? ORDER BY seq DESC LIMIT 1",
        script.id(),
        script.run());
  }

  /** Whether the script that has this statement has opened one that is no read. */
  public boolean scriptWrites(UUID statementId) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM operations o JOIN operations other ON other.parent_id = o.parent_id WHERE o.id = ? AND other.action <> 'read')",
        statementId);
  }

  /** The statements under a script or a transaction that have not ended. */
  public List<UUID> running(Operation op) {
    return db.list(
        UUID.class,
        "SELECT id FROM operations WHERE transaction_id = ? AND ? IN (transaction_id, parent_id) AND outcome = 'open' AND NOT staged ORDER BY seq",
        requireNonNullElse(op.transactionId(), op.id()),
        op.id());
  }

  /**
   * How many of its statements are staged or running, less one. A script among them is not counted.
   */
  public int size(UUID id, UUID without) {
    return db.one(
        Integer.class,
        "SELECT count(*) FROM operations WHERE transaction_id = ? AND outcome = 'open' AND NOT script AND id <> ?",
        id,
        without);
  }

  public List<Changed> changed(UUID id) {
    return db.list(
        Changed.class,
        """
        SELECT c.dataset_id, bool_or(c.request IS NOT NULL AND d.state <> 'pending') AS committed_to
        FROM changes c JOIN datasets d ON d.id = c.dataset_id WHERE c.transaction_id = ? AND c.counts GROUP BY 1
        """,
        id);
  }

  /**
   * Puts an open transaction that is to commit at the end of its tables' queues, once. One that
   * does more than append would lose to whatever it waited for, so it goes ahead, and a running
   * write runs again. It waits only for one that has had to do so before, and has reserved its
   * table.
   */
  public void takeTurns(UUID id) {
    db.inTransaction(
        h -> {
          List<UUID> tables =
              db.list(
                  UUID.class,
                  """
                  WITH own AS (SELECT c.dataset_id, c.appends FROM changes c JOIN datasets d ON d.id = c.dataset_id
                    WHERE c.transaction_id = ? AND c.counts AND d.state != 'pending')
                  SELECT DISTINCT dataset_id FROM own
                  WHERE NOT EXISTS (SELECT FROM targets WHERE operation_id = ? AND dataset_id IS NOT NULL)
                    AND ((SELECT bool_and(appends) FROM own) OR EXISTS (
                      SELECT FROM own JOIN targets t ON t.turn = own.dataset_id JOIN operations o ON o.id = t.operation_id
                      WHERE t.queued AND o.reserves_target))
                  """,
                  id,
                  id);
          boolean open =
              db.one(
                  Boolean.class,
                  "SELECT outcome = 'open' FROM operations WHERE id = ? FOR NO KEY UPDATE",
                  id);
          if (open && !tables.isEmpty()) {
            tables.stream()
                .sorted()
                .forEach(
                    table ->
                        db.update(
                            "SELECT pg_advisory_xact_lock(?)", table.getLeastSignificantBits()));
            db.update(
                """
                INSERT INTO targets (operation_id, turn, dataset_id, shares_turn, seq)
                SELECT ?, turn, turn, false, (SELECT nextval(pg_get_serial_sequence('operations', 'seq'))) FROM unnest(?) turn
                ON CONFLICT DO NOTHING
                """,
                id,
                tables.toArray(UUID[]::new));
          }
        });
  }

  /** Makes later appends wait for a script whose own keep losing to them. */
  public void stopSharingTurns(UUID id) {
    db.update("UPDATE targets SET shares_turn = false WHERE operation_id = ?", id);
  }

  public void recordNeeds(UUID statementId, List<Need> needs) {
    db.update(
        "UPDATE operations SET needs = ? WHERE id = ? AND outcome = 'open' AND NOT staged",
        Json.write(needs),
        statementId);
  }

  /** What the staged statements needed, each once. */
  public List<Need> needs(UUID id) {
    return db
        .list(
            String.class,
            "SELECT DISTINCT needs FROM operations WHERE transaction_id = ? AND outcome = 'open' AND staged AND needs IS NOT NULL",
            id)
        .stream()
        .flatMap(json -> Stream.of(Json.read(json, Need[].class)))
        .distinct()
        .toList();
  }
}
