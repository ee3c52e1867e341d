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
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Workspace;
import io.junction.protocol.Plan;
import io.junction.protocol.WorkflowIds;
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
  private final Lifetimes lifetimes;

  @Inject
  public Openings(Database db, Operations operations, Lifetimes lifetimes) {
    this.db = db;
    this.operations = operations;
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

  public long countOpen(UUID workspaceId) {
    return db.one(
        Long.class,
        "SELECT count(*) FROM operations WHERE workspace_id = ? AND outcome = 'open' AND workflow_id IS NOT NULL",
        workspaceId);
  }

  /** Opens a workflow's entry. Returns its id, or that of the entry that won the key. */
  public UUID open(
      Subject subject, WriteRequest request, Plan plan, String engine, Instant acceptedAt) {
    Instant deadline = acceptedAt.plusSeconds(request.statement().timeoutSeconds());
    while (true) {
      Optional<UUID> entry =
          db.transaction(
              h ->
                  insert(subject, request, plan, engine, deadline)
                      ? Optional.of(unlessKeyWasHeld(request.operationId(), acceptedAt))
                      : operations.find(request.operationId()).map(Operation::id));
      if (entry.isPresent()) {
        return entry.get();
      }
      Optional<UUID> winner = holderOfKey(subject, request.key(), request.statement());
      if (winner.isPresent()) {
        return winner.get();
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

  private boolean insert(
      Subject subject, WriteRequest request, Plan plan, String engine, Instant deadline) {
    return db.transaction(
        h -> {
          // Entries of one turn become visible in the order of their sequence numbers.
          h.execute("SELECT pg_advisory_xact_lock(?)", plan.turn().getLeastSignificantBits());
          return h.createUpdate(
                      """
          WITH opened AS (INSERT INTO operations (id, workspace_id, principal, writer, engine, verb, action, target,
            target_key, dataset_id, shares_turn, key, holds_key, request_hash, sql, request,
            warnings, workflow_id, deadline, dry_run, row_cap, undoes)
          VALUES (:id, :workspace, :principal, :writer, :engine, :verb, :action, :target,
            :targetKey, CAST(:dataset AS uuid), :shares, :key, :holdsKey, :hash, :sql, :request,
            :warnings, :workflow, :deadline, :dryRun, :rowCap, CAST(:undoes AS uuid))
          ON CONFLICT DO NOTHING RETURNING id, dataset_id, shares_turn, seq)
          INSERT INTO targets (operation_id, turn, dataset_id, shares_turn, seq)
          SELECT id, :turn, dataset_id, shares_turn, seq FROM opened
          """)
                  .bind("id", request.operationId())
                  .bind("workspace", subject.workspace().id())
                  .bind("principal", subject.principal())
                  .bind("writer", request.writer())
                  .bind("engine", engine)
                  .bind("verb", plan.verb())
                  .bind("action", plan.action())
                  .bind("target", plan.target())
                  .bind("targetKey", Names.key(plan.target()))
                  .bind("dataset", plan.datasetId())
                  .bind("turn", plan.turn())
                  .bind("shares", plan.sharesTurn())
                  .bind("key", request.key())
                  .bind("holdsKey", request.key() != null)
                  .bind("hash", hash(request.statement()))
                  .bind("sql", request.statement().sql())
                  .bind("request", Json.write(request.statement().withSql("")))
                  .bindArray("warnings", String.class, plan.warnings())
                  .bind("workflow", WorkflowIds.of(request.operationId()))
                  .bind("deadline", deadline)
                  .bind("dryRun", request.statement().dryRun())
                  .bind("rowCap", rowCap(subject.workspace(), request.statement()))
                  .bind(
                      "undoes",
                      request.statement().task() instanceof Task.Undo undo
                          ? undo.statement()
                          : null)
                  .execute()
              == 1;
        });
  }

  /** A dry run is how one finds out that a write is over the workspace's cap. */
  private static @Nullable Long rowCap(Workspace workspace, StatementRequest request) {
    return request.maxAffectedRows() != null || request.dryRun()
        ? request.maxAffectedRows()
        : workspace.maxAffectedRows();
  }

  /** Fields without a value are left out, so a field added later keeps stored hashes valid. */
  private static byte[] hash(StatementRequest request) {
    ObjectNode fields = Json.mapper().valueToTree(request);
    fields.removeIf(JsonNode::isNull);
    return DigestUtils.sha256(fields.toString());
  }
}
