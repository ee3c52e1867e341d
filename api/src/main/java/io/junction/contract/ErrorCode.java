package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonValue;

/** Every refusal and failure that Junction reports. Codes are never renamed or reused. */
public enum ErrorCode implements Coded {
  PLAN_FAILED(400, false, "The SQL does not parse, or its plan cannot be read."),
  VERB_NOT_ALLOWED(400, false, "Junction does not run this statement kind, clause or function."),
  NO_TABLES(400, false, "A source is not a governed table."),
  UNSAFE_DELETE(400, false, "Reserved. No DELETE is refused for its condition."),
  INVALID_REQUEST(400, false, "The request is malformed or incomplete."),
  UNAUTHENTICATED(401, false, "The request has no valid token."),
  NOT_READABLE(403, false, "The principal sees the table and may not read it."),
  NOT_AUTHORIZED(403, false, "The principal lacks a privilege."),
  NO_WORKSPACE(403, false, "The token belongs to no workspace."),
  CROSS_WORKSPACE(403, false, "The request names another workspace."),
  WRITE_NOT_ENABLED(403, false, "The workspace or table is read-only."),
  UNRESOLVED_TABLE(404, false, "There is no such table for this principal."),
  NOT_FOUND(404, false, "There is no such statement, schema or other object for this principal."),
  IDEMPOTENCY_CONFLICT(409, false, "The key was used for a different request."),
  UNDO_CONFLICT(409, false, "Later writes stand in the way of the undo."),
  CONFLICT(409, false, "The name is taken, or the object's state does not allow the change."),
  TOO_LARGE(413, false, "The request or its result is over a size limit."),
  BUSY(429, true, "The workspace is at one of its limits."),
  INTERNAL(500, false, "Junction failed. The log holds the cause under the error id."),
  UNAVAILABLE(503, true, "A service that Junction needs is away. Send it again with the same key."),

  SQL_ERROR(200, false, "Spark rejected the statement."),
  TOO_MANY_ROWS(200, false, "The write would change more rows than its cap allows."),
  TIMEOUT(200, true, "The statement ran past its timeout."),
  ENGINE_UNAVAILABLE(200, true, "Spark, or the worker that ran the query, was lost."),
  CANCELLED(200, false, "The statement was cancelled."),
  ABANDONED(200, true, "The write's workflow or writer went away before anything landed."),

  @JsonEnumDefaultValue
  UNRECOGNIZED(200, false, "The server is newer than this client, and gave a code that it lacks.");

  private final int status;
  private final boolean retryable;
  private final String meaning;

  ErrorCode(int status, boolean retryable, String meaning) {
    this.status = status;
    this.retryable = retryable;
    this.meaning = meaning;
  }

  @Override
  @JsonValue
  public String code() {
    return Coded.super.code().replace('_', '-');
  }

  /** The HTTP status. It is 200 for a code that only appears in a statement's error. */
  public int status() {
    return status;
  }

  /** Whether the same request may succeed when it is sent again. */
  public boolean retryable() {
    return retryable;
  }

  public String meaning() {
    return meaning;
  }
}
