package io.junction.ledger.operation;

import io.junction.contract.AffectedRows;
import io.junction.contract.Json;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import io.junction.ledger.operation.OperationState.Attempt;
import io.junction.ledger.operation.OperationState.AttemptCounts;
import io.junction.ledger.operation.OperationState.Closed;
import io.junction.ledger.operation.OperationState.Committing;
import io.junction.ledger.operation.OperationState.Open;
import io.junction.ledger.operation.OperationState.Phase;
import io.junction.ledger.operation.OperationState.Stage;
import io.junction.protocol.Action;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jdbi.v3.core.mapper.RowMapper;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** Reads an entry from its row. */
final class OperationMapper implements RowMapper<Operation> {
  /** It leaves out the SQL and the request, which may be large. */
  static final String SELECT =
      """
      SELECT id, workspace_id, principal, writer, workflow_id, claim_seconds, opened_sequence, attributable, verb, action,
        target, dataset_id, created_at, shares_turn, dry_run, row_cap, attempt, attempt_state, refusal, previewed,
        stopped_rows, attempts_run, faulty_attempts, unexpected_attempts, intent, intent_serial, sender_until,
        upstream_refusal, deadline, cancel_requested, reserves_target, step, waiting, outcome, proof, snapshot_id,
        affected_rows, error, transaction_id, staged, commit_requested, clock_timestamp() AS read_at,
        claim_seconds IS NOT NULL AND (SELECT bool_or(used) FROM attempts WHERE operation_id = o.id) AS credential_used,
        action = 'write_data' AND workflow_id IS NOT NULL AND (NOT shares_turn OR dataset_id = ANY (source_ids)) AS reads_target,
        array_remove(ARRAY(SELECT dataset_id FROM targets WHERE operation_id = o.id UNION SELECT o.dataset_id), NULL) AS targets,
        CASE WHEN action = 'create_table' THEN (SELECT count(*) FROM sweeps WHERE operation_id = o.id)
          + (SELECT count(*) FROM datasets WHERE operation_id = o.id AND state IN ('pending', 'creating')) END AS locations,
        (SELECT coalesce(json_agg(i), '[]') FROM (SELECT dataset_id, snapshot_id, earlier_snapshot_ids, rows
          FROM intents WHERE operation_id = o.id ORDER BY position) i) AS intents
      FROM operations o WHERE
      """;

  @Override
  public Operation map(ResultSet row, StatementContext context) throws SQLException {
    return new Operation(
        row.getObject("id", UUID.class),
        row.getObject("workspace_id", UUID.class),
        row.getString("principal"),
        driver(row),
        row.getString("verb"),
        coded(row, "action", Action.class),
        row.getString("target"),
        row.getObject("dataset_id", UUID.class),
        List.of((UUID[]) row.getArray("targets").getArray()),
        row.getTimestamp("created_at").toInstant(),
        row.getBoolean("shares_turn"),
        row.getBoolean("reads_target"),
        row.getBoolean("dry_run"),
        row.getObject("row_cap", Long.class),
        row.getInt("locations"),
        row.getObject("transaction_id", UUID.class),
        state(row),
        row.getTimestamp("read_at").toInstant());
  }

  private static Driver driver(ResultSet row) throws SQLException {
    if (row.getString("workflow_id") != null) {
      return new Driver.Workflow(row.getString("workflow_id"));
    } else if (row.getObject("claim_seconds") != null) {
      return new Driver.Lease(
          Duration.ofSeconds(row.getInt("claim_seconds")),
          row.getLong("opened_sequence"),
          row.getBoolean("attributable"),
          row.getBoolean("credential_used"));
    }
    return row.getString("writer").equals("engine") ? new Driver.Engine() : new Driver.System();
  }

  private static OperationState state(ResultSet row) throws SQLException {
    return new OperationState(
        phase(row),
        new Attempt(
            row.getInt("attempt"),
            coded(row, "attempt_state", Stage.class),
            json(row, "refusal", StatementError.class),
            row.getBoolean("previewed"),
            json(row, "stopped_rows", AffectedRows.class)),
        row.getInt("intent_serial"),
        json(row, "upstream_refusal", StatementError.class),
        row.getTimestamp("deadline").toInstant(),
        row.getBoolean("cancel_requested"),
        !row.getBoolean("commit_requested"),
        row.getBoolean("reserves_target"),
        new AttemptCounts(
            row.getInt("attempts_run"),
            List.of((Integer[]) row.getArray("faulty_attempts").getArray()),
            List.of((Integer[]) row.getArray("unexpected_attempts").getArray())),
        coded(row, "step", Step.class),
        json(row, "waiting", Waiting.class));
  }

  private static Phase phase(ResultSet row) throws SQLException {
    Outcome outcome = coded(row, "outcome", Outcome.class);
    List<Intent> intents = List.of(Json.read(row.getString("intents"), Intent[].class));
    if (outcome != Outcome.OPEN) {
      return new Closed(
          outcome,
          Json.read(row.getString("proof"), Proof.class),
          intents,
          row.getObject("snapshot_id", Long.class),
          json(row, "affected_rows", AffectedRows.class),
          json(row, "error", StatementError.class));
    }
    if (row.getBoolean("staged")) {
      return new OperationState.Staged(json(row, "affected_rows", AffectedRows.class));
    }
    Timestamp senderUntil = row.getTimestamp("sender_until");
    return row.getString("intent").equals("none")
        ? new Open()
        : new Committing(intents, senderUntil == null ? null : senderUntil.toInstant());
  }

  private static <T> @Nullable T json(ResultSet row, String column, Class<T> type)
      throws SQLException {
    String json = row.getString(column);
    return json == null ? null : Json.read(json, type);
  }

  private static <E extends Enum<E>> E coded(ResultSet row, String column, Class<E> type)
      throws SQLException {
    return Enum.valueOf(type, row.getString(column).toUpperCase(Locale.ROOT));
  }
}
