package io.junction.client;

import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Outcome;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Statements as a server would give them. */
public final class Samples {
  public static final UUID ID = UUID.fromString("0b9f6a52-7c1e-4d0a-9a55-3f1c2d4e5f60");
  public static final long SNAPSHOT = 9007199254740993L;

  private Samples() {}

  public static Statement running(UUID id) {
    return statement(id, State.RUNNING, Outcome.OPEN, null, null);
  }

  public static Statement committed(UUID id) {
    return statement(id, State.SUCCEEDED, Outcome.COMMITTED, null, null);
  }

  public static Statement failed(UUID id, String message) {
    return statement(
        id,
        State.FAILED,
        Outcome.ABORTED,
        new StatementError(ErrorCode.SQL_ERROR, message, "22012", false),
        null);
  }

  public static Statement cancelled(UUID id) {
    return statement(
        id,
        State.CANCELLED,
        Outcome.ABORTED,
        StatementError.of(ErrorCode.CANCELLED, "Cancelled."),
        null);
  }

  public static Statement query(QueryResult first) {
    return statement(ID, State.SUCCEEDED, null, null, first);
  }

  /** A transaction of two statements on two tables, with these further fields of JSON. */
  public static Statement transaction(String fields) {
    return Json.read(
        """
        {"id": "%1$s", "verb": "TRANSACTION", "name": "nightly", "principal": "ana", "warnings": [],
         "created_at": "2026-01-31T10:00:00Z",
         "tables": [{"table": "main.default.a", "snapshot_id": "7", "affected_rows": {"updated": 2}},
                    {"table": "main.default.b"}],
         "statements": [
           {"id": "%1$s", "state": "succeeded", "verb": "UPDATE", "table": "main.default.a",
            "affected_rows": {"updated": 2}},
           {"id": "%1$s", "state": "failed", "verb": "INSERT", "table": "main.default.b"}],
         %2$s}
        """
            .formatted(ID, fields),
        Statement.class);
  }

  /** A write that has succeeded inside a transaction that is still open. */
  public static Statement staged() {
    return statement(ID, State.SUCCEEDED, Outcome.OPEN, null, null);
  }

  /** A page with the columns id and name, from its rows as JSON. */
  public static QueryResult page(String rows, String next) {
    return Json.read(
        """
        {"columns": [{"name": "id", "type": "BIGINT"}, {"name": "name", "type": "STRING"}],
         "rows": %s, "next": %s}
        """
            .formatted(rows, next == null ? "null" : Json.write(next)),
        QueryResult.class);
  }

  private static Statement statement(
      UUID id, State state, Outcome outcome, StatementError error, QueryResult result) {
    boolean landed = outcome == Outcome.COMMITTED;
    return new Statement(
        id,
        state,
        state == State.RUNNING ? Step.EXECUTE : Step.CLOSE,
        result == null ? "INSERT" : "SELECT",
        "main.default.t",
        "local",
        "ana",
        outcome,
        landed ? SNAPSHOT : null,
        landed ? new AffectedRows(2, 0, 0) : null,
        false,
        null,
        null,
        null,
        null,
        "api",
        null,
        true,
        Instant.parse("2026-01-31T10:00:00.123Z"),
        null,
        1,
        false,
        null,
        null,
        null,
        error,
        List.of(),
        result,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
