package io.junction.ledger.operation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.ledger.Lifetimes;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Columns;
import io.junction.ledger.db.Database;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Opens the entries of workflows, and decides who holds an idempotency key. */
public final class Openings {
  /** The entry that holds a key. */
  public record KeyHolder(UUID id, boolean sameRequest) {}

  private final Database db;
  private final Operations operations;
  private final NewEntries entries;
  private final Lifetimes lifetimes;

  @Inject
  Openings(Database db, Operations operations, NewEntries entries, Lifetimes lifetimes) {
    this.db = db;
    this.operations = operations;
    this.entries = entries;
    this.lifetimes = lifetimes;
  }

  /**
   * The entry that holds this request's key.
   *
   * @throws JunctionException if it was opened for a different request
   */
  public Optional<UUID> holderOfKey(
      Subject subject, @Nullable String key, StatementRequest request) {
    if (key == null || request.dryRun()) {
      return Optional.empty();
    }
    Optional<KeyHolder> holder =
        db.query(
            h ->
                h.select(
                        """
        SELECT id, request_hash = ? AS same_request FROM operations
        WHERE workspace_id = ? AND principal = ? AND key = ? AND holds_key
          AND (closed_at IS NULL OR closed_at > now() - make_interval(secs => ?))
        """,
                        hash(request),
                        subject.workspace().id(),
                        subject.principal(),
                        key,
                        lifetimes.keys().toSeconds())
                    .map(Columns.to(KeyHolder.class))
                    .findOne());
    return holder.map(Openings::requireSameRequest);
  }

  private static UUID requireSameRequest(KeyHolder holder) {
    if (!holder.sameRequest()) {
      throw new JunctionException(
          ErrorCode.IDEMPOTENCY_CONFLICT,
          "This key belongs to operation "
              + holder.id()
              + ", which was a different request. Use a new key for a new statement.");
    }
    return holder.id();
  }

  /** The request that opened a workflow's entry. */
  public StatementRequest request(UUID id) {
    return db.query(
        h ->
            h.select("SELECT sql, request FROM operations WHERE id = ?", id)
                .map(
                    (row, context) ->
                        Json.read(row.getString("request"), StatementRequest.class)
                            .withSql(row.getString("sql")))
                .one());
  }

  /** Whether there is an entry with this id, open or closed. */
  public boolean exists(UUID id) {
    return db.one(Boolean.class, "SELECT EXISTS (SELECT FROM operations WHERE id = ?)", id);
  }

  public long countOpen(UUID workspaceId) {
    return db.one(
        Long.class,
        "SELECT count(*) FROM operations WHERE workspace_id = ? AND outcome = 'open' AND NOT staged AND workflow_id IS NOT NULL",
        workspaceId);
  }

  /** Opens a workflow's entry. Returns its id, or that of the entry that won the key. */
  public UUID open(
      Subject subject,
      WriteRequest request,
      Plan plan,
      @Nullable String engine,
      Instant acceptedAt) {
    Instant deadline = acceptedAt.plusSeconds(request.statement().timeoutSeconds());
    while (true) {
      Optional<UUID> entry =
          db.transaction(
              h ->
                  entries.insert(subject, request, plan, engine, deadline, null)
                      ? Optional.of(unlessKeyWasHeld(request.operationId(), acceptedAt))
                      : operations.find(request.operationId()).map(Operation::id));
      if (entry.isPresent()) {
        return entry.get();
      }
      Optional<UUID> winner = holderOfKey(subject, request.key(), request.statement());
      if (winner.isPresent()) {
        return winner.get();
      }
      if (request.statement().task() instanceof Task.Begin begin
          && begin.name() != null
          && entries.isNameOpen(subject, begin.name())) {
        throw Transactions.nameTaken(begin.name());
      }
      // The key's holder has failed since, or has outlived the key.
      db.run(
          h ->
              h.execute(
                  """
          UPDATE operations SET holds_key = false WHERE workspace_id = ? AND principal = ? AND key = ?
            AND holds_key AND closed_at <= now() - make_interval(secs => ?)
          """,
                  subject.workspace().id(),
                  subject.principal(),
                  request.key(),
                  lifetimes.keys().toSeconds()));
    }
  }

  /** Opens a script's next statement, unless it is there or the script has moved on. */
  public void openInScript(
      Subject subject,
      WriteRequest request,
      Plan plan,
      String engine,
      Transactions.Transaction script) {
    db.inTransaction(h -> entries.insert(subject, request, plan, engine, null, script));
  }

  /**
   * A request that was accepted before its key's holder failed has lost to that holder. Its caller
   * may have been given the holder's answer, or a 409. Running it on the freed key would land a
   * write that nobody knows of.
   */
  private UUID unlessKeyWasHeld(UUID insertedId, Instant acceptedAt) {
    Optional<UUID> twin =
        db.query(
                h ->
                    h.select(
                            """
        SELECT held.id, held.request_hash = o.request_hash AS same_request
        FROM operations o JOIN operations held USING (workspace_id, principal, key)
        WHERE o.id = ? AND held.closed_at >= ? ORDER BY same_request DESC, held.seq LIMIT 1
        """,
                            insertedId,
                            acceptedAt)
                        .map(Columns.to(KeyHolder.class))
                        .findOne())
            .map(Openings::requireSameRequest);
    if (twin.isPresent()) {
      db.run(h -> h.execute("DELETE FROM operations WHERE id = ?", insertedId));
    }
    return twin.orElse(insertedId);
  }

  /** Fields without a value are left out, so a field added later keeps stored hashes valid. */
  static byte[] hash(StatementRequest request) {
    ObjectNode fields = Json.mapper().valueToTree(request);
    fields.removeIf(JsonNode::isNull);
    if (request.task() instanceof Task.Script) {
      // The flag only permits several statements. With or without it, the text is the same write.
      fields.remove("task");
    }
    return DigestUtils.sha256(fields.toString());
  }
}
