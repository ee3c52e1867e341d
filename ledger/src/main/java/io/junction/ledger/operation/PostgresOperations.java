package io.junction.ledger.operation;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.Outcome;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import io.junction.ledger.index.Staging;
import io.junction.ledger.operation.OperationState.Closed;
import io.junction.ledger.operation.OperationState.Committing;
import io.junction.ledger.operation.Transition.Effect;
import jakarta.inject.Inject;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jdbi.v3.core.result.ResultBearing;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.statement.Query;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** The entries and their intents in PostgreSQL. */
final class PostgresOperations implements Operations {
  /** A finished entry never changes, and locking it would cost a write to disk. */
  private static final String MAY_CHANGE = "(outcome = 'open' OR step = 'compensate')";

  private final Database db;
  private final Staging staging;
  private final TransactionEffects transactions;

  @Inject
  PostgresOperations(Database db, Staging staging, TransactionEffects transactions) {
    this.db = db;
    this.staging = staging;
    this.transactions = transactions;
  }

  @Override
  public <T> T transaction(Supplier<T> work) {
    return db.transaction(h -> work.get());
  }

  @Override
  public void afterCommit(Runnable work) {
    db.afterCommit(work);
  }

  @Override
  public void pause() {
    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
  }

  @Override
  public Optional<Operation> find(UUID id) {
    return where("id = ?", id).stream().findFirst();
  }

  @Override
  public Operation lock(UUID id) {
    return lockWhere("id = ?", id).stream().findFirst().orElseGet(() -> get(id));
  }

  @Override
  public List<Operation> lockAll(List<UUID> ids) {
    if (ids.size() == 1) {
      return List.of(lock(ids.get(0)));
    }
    Map<UUID, Operation> locked =
        lockWhere("id = ANY (?)", ids.toArray(UUID[]::new)).stream()
            .collect(toMap(Operation::id, op -> op));
    return ids.stream().map(id -> requireNonNull(locked.get(id))).toList();
  }

  /**
   * Two statements in one round trip. The one that waited for the lock would see the other tables
   * as they were before.
   */
  private List<Operation> lockWhere(String condition, Object argument) {
    String both =
        "SELECT FROM operations WHERE "
            + condition
            + " AND "
            + MAY_CHANGE
            + " ORDER BY id FOR NO KEY UPDATE; "
            + OperationMapper.SELECT
            + condition;
    return db.query(
        h -> {
          try (Query query = h.select(both, argument, argument)) {
            return query
                .execute(PostgresOperations::secondResult)
                .map(new OperationMapper())
                .list();
          }
        });
  }

  private static ResultBearing secondResult(
      Supplier<PreparedStatement> executed, StatementContext context) throws SQLException {
    PreparedStatement statement = executed.get();
    statement.getMoreResults();
    ResultSet rows = statement.getResultSet();
    return ResultBearing.of(() -> rows, context);
  }

  @Override
  public Operation open(Opening opening) {
    UUID id = UUID.randomUUID();
    OperationState state = Lifecycle.opened(opening.driver(), Instant.EPOCH);
    Driver.Lease lease = opening.driver() instanceof Driver.Lease held ? held : null;
    db.update(
        """
        INSERT INTO operations (id, workspace_id, principal, writer, engine, verb, action, target, target_key, dataset_id,
          sql, attributable, claim_seconds, opened_sequence, step, waiting, attempt, attempt_state, attempts_run, deadline)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, clock_timestamp() + make_interval(secs => ?))
        """,
        id,
        opening.workspaceId(),
        opening.principal(),
        opening.writer(),
        opening.engine(),
        opening.verb(),
        opening.action(),
        opening.target(),
        Names.key(opening.target()),
        opening.datasetId(),
        opening.description(),
        lease == null || lease.attributable(),
        lease == null ? null : lease.lifetime().toSeconds(),
        lease == null ? null : lease.openedSequence(),
        state.step(),
        state.waiting(),
        state.attempt().number(),
        state.attempt().stage(),
        state.counts().started(),
        opening.lifetime().toSeconds());
    return get(id);
  }

  @Override
  public void save(Map<UUID, Transition> transitions) {
    updateEach(
        """
        UPDATE operations SET attempt = ?, attempt_state = ?, refusal = ?, previewed = ?, stopped_rows = ?,
          attempts_run = ?, faulty_attempts = ?, unexpected_attempts = ?, intent_serial = ?, upstream_refusal = ?,
          deadline = ?, cancel_requested = ?, commit_requested = ?, staged = staged OR ?, reserves_target = ?, step = ?, waiting = ?,
          intent = ?, sender_until = ?, dataset_id = CASE action WHEN 'create_table' THEN coalesce(dataset_id, ?) ELSE dataset_id END,
          outcome = ?, proof = ?, snapshot_id = ?, affected_rows = ?, error = ?,
          closed_at = CASE WHEN ? THEN coalesce(closed_at, clock_timestamp()) END, holds_key = holds_key AND NOT ?
        WHERE id = ?
        """,
        transitions.entrySet().stream()
            .map(one -> columnsOf(one.getKey(), one.getValue()))
            .toList());
    for (Effect effect : Effect.values()) {
      carryOut(
          effect,
          transitions.keySet().stream()
              .filter(id -> requireNonNull(transitions.get(id)).effects().contains(effect))
              .toList(),
          transitions);
    }
  }

  private static List<@Nullable Object> columnsOf(UUID id, Transition transition) {
    OperationState state = transition.state();
    Committing committing = state.phase() instanceof Committing now ? now : null;
    Closed closed = state.phase() instanceof Closed now ? now : null;
    OperationState.Staged staged = state.phase() instanceof OperationState.Staged now ? now : null;
    Outcome outcome = closed == null ? Outcome.OPEN : closed.outcome();
    return Arrays.asList(
        state.attempt().number(),
        state.attempt().stage(),
        state.attempt().refusal(),
        state.attempt().previewed(),
        state.attempt().rows(),
        state.counts().started(),
        state.counts().faulty().toArray(Integer[]::new),
        state.counts().unexpected().toArray(Integer[]::new),
        state.intentSerial(),
        state.upstreamRefusal(),
        state.deadline(),
        state.cancelRequested(),
        !state.takesStatements(),
        staged != null,
        state.reservesTarget(),
        state.step(),
        state.waiting(),
        committing != null ? "unresolved" : outcome == Outcome.COMMITTED ? "landed" : "none",
        committing == null ? null : committing.senderUntil(),
        committing == null || committing.intents().isEmpty()
            ? null
            : committing.intents().get(0).datasetId(),
        outcome,
        closed == null ? null : closed.proof(),
        closed == null ? null : closed.snapshotId(),
        closed != null ? closed.rows() : staged != null ? staged.rows() : null,
        closed == null ? null : closed.error(),
        closed != null,
        transition.effects().contains(Effect.FREE_KEY),
        id);
  }

  private void carryOut(Effect effect, List<UUID> ids, Map<UUID, Transition> transitions) {
    List<List<@Nullable Object>> each = ids.stream().map(Arrays::<@Nullable Object>asList).toList();
    switch (effect) {
      case DROP_INTENTS -> updateEach("DELETE FROM intents WHERE operation_id = ?", each);
      case DROP_REQUESTS ->
          updateEach("UPDATE intents SET request = NULL WHERE operation_id = ?", each);
      case PUBLISH -> ids.forEach(staging::publish);
      case APPLY_EDITS -> ids.forEach(transactions::applyEdits);
      case LIST_TABLES -> ids.forEach(transactions::listTables);
      case HAND_OVER -> ids.forEach(transactions::handOver);
      case CLOSE_STATEMENTS ->
          ids.forEach(
              id ->
                  transactions.closeStatements(
                      id, (Closed) requireNonNull(transitions.get(id)).state().phase()));
      case DISCARD_STATEMENTS -> ids.forEach(transactions::discardStatements);
      case COMPENSATE -> ids.forEach(staging::abandon);
      case PASS_TURNS ->
          updateEach("UPDATE targets SET queued = false WHERE operation_id = ?", each);
      case FREE_KEY, WAKE_WORKFLOW -> {}
    }
  }

  @Override
  public void addIntents(List<Intents.Part> parts) {
    UUID groupId = parts.size() > 1 ? UUID.randomUUID() : null;
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Intents.Part part : parts) {
      for (int position = 0; position < part.requests().size(); position++) {
        Intents.Request request = part.requests().get(position);
        Intent intent = request.intent();
        Move move = request.move();
        rows.add(
            Arrays.asList(
                part.operationId(),
                position,
                intent.datasetId(),
                intent.snapshotId(),
                intent.earlierSnapshotIds().toArray(Long[]::new),
                intent.rows(),
                request.json(),
                request.table().workspaceId(),
                move == null ? null : move.from(),
                move == null ? null : move.to(),
                move == null ? null : move.schemaFrom(),
                groupId));
      }
    }
    updateEach(
        "INSERT INTO intents (operation_id, position, dataset_id, snapshot_id, earlier_snapshot_ids, rows, request, stamp, main_from, main_to, schema_from, group_id) VALUES (?, ?, ?, ?, ?, ?, ?, next_stamp(?), ?, ?, ?, ?)",
        rows);
  }

  /** Runs a statement with each list of arguments, in one round trip. */
  private void updateEach(String sql, List<List<@Nullable Object>> arguments) {
    if (arguments.size() == 1) {
      db.update(sql, arguments.get(0).toArray());
    } else if (!arguments.isEmpty()) {
      db.run(
          h -> {
            try (PreparedBatch batch = h.prepareBatch(sql)) {
              arguments.forEach(one -> batch.add(one.toArray()));
              batch.execute();
            }
          });
    }
  }

  @Override
  public List<Operation> groupOf(Operation op) {
    return where(
        """
        workspace_id = ? AND outcome = 'open' AND intent = 'unresolved'
          AND (SELECT group_id FROM intents WHERE operation_id = o.id AND position = 0)
            = (SELECT group_id FROM intents WHERE operation_id = ? AND position = 0)
        """,
        op.workspaceId(),
        op.id());
  }

  @Override
  public List<String> requests(Operation op) {
    return db.list(
        String.class,
        """
        SELECT i.request FROM intents i JOIN operations o ON o.id = i.operation_id
        WHERE o.id = ? AND o.intent_serial = ? AND o.intent = 'unresolved' ORDER BY i.position
        """,
        op.id(),
        op.state().intentSerial());
  }

  @Override
  public List<Operation> withSnapshot(long snapshotId) {
    return where("id IN (SELECT operation_id FROM intents WHERE snapshot_id = ?)", snapshotId);
  }

  @Override
  public List<Operation> committingIn(UUID workspaceId) {
    return where("workspace_id = ? AND outcome = 'open' AND intent = 'unresolved'", workspaceId);
  }

  @Override
  public List<Operation> openLeasesOn(Dataset table) {
    return where(
        "workspace_id = ? AND dataset_id = ? AND outcome = 'open' AND claim_seconds IS NOT NULL",
        table.workspaceId(),
        table.id());
  }

  @Override
  public Optional<Operation> strayCommitSince(Operation lease) {
    return where(
            """
        dataset_id = ? AND principal = ? AND writer = 'engine' AND claim_seconds IS NULL AND action = 'write_data'
          AND intent <> 'none' AND seq > (SELECT seq FROM operations WHERE id = ?)
        ORDER BY seq LIMIT 1
        """,
            requireNonNull(lease.datasetId()),
            lease.principal(),
            lease.id())
        .stream()
        .findFirst();
  }

  @Override
  public List<Operation> openAfter(UUID id, int limit) {
    return where(
        "outcome = 'open' AND NOT staged AND id::text > ? ORDER BY id::text LIMIT ?",
        id.toString(),
        limit);
  }

  @Override
  public long nextMoment(UUID workspaceId) {
    return db.one(Long.class, "SELECT next_moment(?)", workspaceId);
  }

  @Override
  public List<Move> movesAfter(Dataset table, long moment) {
    return db.list(
        Move.class,
        "SELECT main_from AS \"from\", main_to AS \"to\", schema_from FROM intents WHERE dataset_id = ? AND stamp > ? AND main_to IS NOT NULL",
        table.id(),
        moment);
  }

  @Override
  public int engineStops(UUID id) {
    return db.one(
        Integer.class,
        "SELECT count(*) FROM spark_losses WHERE statement_id = ? AND NOT unconfirmed",
        id);
  }

  private List<Operation> where(String condition, Object... arguments) {
    return db.query(
        h ->
            h.select(OperationMapper.SELECT + condition, arguments)
                .map(new OperationMapper())
                .list());
  }
}
