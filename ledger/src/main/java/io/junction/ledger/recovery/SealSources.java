package io.junction.ledger.recovery;

import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.mapper.Nested;

/** Reads what goes into an operation's seals. */
public final class SealSources {
  /**
   * An operation that is about to pass the fence.
   *
   * @param edits how many edits of the index land with it
   * @param compared whether its workspace and tables were compared with the lake in this epoch
   */
  public record Source(
      @Nested Seal.Entry entry, int round, int edits, String secret, boolean compared) {
    @Override
    public String toString() {
      return entry.verb();
    }
  }

  /** A row of {@link #statementsOf}. */
  public record Row(UUID id, String principal, @Nested Seal.Entry entry) {}

  /**
   * How many tries to land an entry has made. A transaction creates its tables before it stores an
   * intent, so its attempts are counted.
   */
  static final String ROUNDS =
      "CASE WHEN action = 'transaction' THEN attempts_run ELSE intent_serial END";

  private static final String ENTRY =
      "verb, action, writer, key, encode(request_hash, 'base64') AS request, undoes, script";
  private static final String SECRET = "SELECT encode(secret, 'base64') FROM seal_secret";

  private final Database db;

  @Inject
  SealSources(Database db) {
    this.db = db;
  }

  public Source of(UUID operationId, List<UUID> tables) {
    return db.one(
        Source.class,
        """
        SELECT %s, %s + (action <> 'transaction')::int AS round, (%s) AS secret,
          (SELECT count(*) FROM changes WHERE transaction_id = o.id AND edit IS NOT NULL AND counts) AS edits,
          EXISTS (SELECT FROM workspaces WHERE id = o.workspace_id AND compared_in = ledger_epoch())
            AND NOT EXISTS (SELECT FROM datasets WHERE id = ANY (?) AND uncompared) AS compared
        FROM operations o WHERE id = ?
        """
            .formatted(ENTRY, ROUNDS, SECRET),
        tables.toArray(UUID[]::new),
        operationId);
  }

  /** The statements of a transaction that hold keys. */
  public List<Seal.Statement> statementsOf(UUID transactionId) {
    return db
        .list(
            Row.class,
            "SELECT id, principal, %s FROM operations WHERE parent_id = ? AND holds_key AND staged ORDER BY seq"
                .formatted(ENTRY),
            transactionId)
        .stream()
        .map(row -> new Seal.Statement(row.id(), row.principal(), row.entry()))
        .toList();
  }

  /** The key that encrypts the seals, in Base64. */
  public String secret() {
    return db.one(String.class, SECRET);
  }
}
