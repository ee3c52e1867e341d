package io.junction.port;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.service.gate.SchemaAbsent;
import io.junction.service.gate.TableAbsent;
import io.junction.sql.facts.Verb;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An error as the protocol carries it: a SQLSTATE, and a message that ends with Junction's code.
 */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Failure.class);

  /** dbt takes a listing that fails with one of these for empty, and then replaces its tables. */
  private static final Pattern SAYS_ABSENT =
      Pattern.compile(
          "\\[(SCHEMA|TABLE_OR_VIEW)_NOT_FOUND]|(Schema|Database|Table or view) not found|NoSuch(Namespace|Database|Table)Exception");

  private static final Pattern STATED = Pattern.compile("SQLSTATE: ([0-9A-Z]{5})");

  private final ErrorCode code;
  private final String sqlState;
  private final String text;

  private Failure(ErrorCode code, String sqlState, String text) {
    super(text, null, false, false);
    this.code = code;
    this.sqlState = sqlState;
    this.text = text;
  }

  static Failure of(RuntimeException thrown) {
    if (thrown instanceof Failure failure) {
      return failure;
    } else if (!(thrown instanceof JunctionException)) {
      String id = UUID.randomUUID().toString().substring(0, 8);
      LOG.error("Error {} on the SQL port", id, thrown);
      return of(
          ErrorCode.INTERNAL, null, "Junction failed. Report error id " + id + " to an operator.");
    }
    JunctionException e = (JunctionException) thrown;
    if (e.getCause() instanceof SchemaAbsent) {
      return of(e.code(), "42704", "[SCHEMA_NOT_FOUND] " + e.detail());
    } else if (e.getCause() instanceof TableAbsent) {
      return of(e.code(), null, "[TABLE_OR_VIEW_NOT_FOUND] " + e.detail());
    }
    return of(e.code(), null, e.code() == ErrorCode.SQL_ERROR ? e.detail() : unsure(e.detail()));
  }

  /** That of a statement which has ended without success. */
  static Failure of(Statement ended) {
    StatementError error =
        requireNonNullElse(ended.error(), StatementError.of(ErrorCode.INTERNAL, "It failed."));
    // The gate has found what a SHOW lists, so whatever Spark misses afterwards is out of reach.
    boolean sure = error.code() == ErrorCode.SQL_ERROR && !ended.verb().equals(Verb.SHOW.label());
    Failure own =
        of(error.code(), error.sqlstate(), sure ? error.message() : unsure(error.message()));
    return new Failure(own.code, own.sqlState, own.text + " Statement id: " + ended.id());
  }

  /** For a statement that could not be followed to its end. */
  static Failure unknownOutcome(UUID id, RuntimeException thrown) {
    Failure cause = of(thrown);
    return new Failure(
        cause.code,
        "40003",
        "The outcome of statement %s is not known, and it may yet succeed. %s"
            .formatted(id, cause.text));
  }

  static Failure transactionLost(String message) {
    return of(ErrorCode.UNAVAILABLE, "40001", message);
  }

  static Failure invalidHandle(String message) {
    return of(ErrorCode.NOT_FOUND, "HY010", message);
  }

  /** The same in the words that the client of a refused statement looks for. */
  Failure forStatement(TProtocolVersion client, String sql) {
    return code == ErrorCode.UNRESOLVED_TABLE
        ? new Failure(code, sqlState, PyHiveDialect.notFound(client, sql, text))
        : this;
  }

  ErrorCode code() {
    return code;
  }

  String sqlState() {
    return sqlState;
  }

  String text() {
    return text;
  }

  TStatus status() {
    TStatus status = new TStatus(TStatusCode.ERROR_STATUS);
    status.setSqlState(sqlState);
    status.setErrorMessage(text);
    return status;
  }

  private static Failure of(ErrorCode code, @Nullable String sqlState, String message) {
    Matcher stated = STATED.matcher(message);
    boolean sparks = code == ErrorCode.PLAN_FAILED || code == ErrorCode.SQL_ERROR;
    return new Failure(
        code,
        sqlState != null ? sqlState : sparks && stated.find() ? stated.group(1) : stateOf(code),
        message + " (" + code.code() + ")");
  }

  private static String unsure(String message) {
    return SAYS_ABSENT.matcher(message).replaceAll("(out of reach)");
  }

  /** None is of class 08, which makes a pool drop a connection that is still good. */
  private static String stateOf(ErrorCode code) {
    return switch (code) {
      case PLAN_FAILED -> "42601";
      case VERB_NOT_ALLOWED, NO_TABLES, UNSAFE_DELETE -> "0A000";
      case INVALID_REQUEST, SQL_ERROR -> "42000";
      case UNAUTHENTICATED, NO_WORKSPACE, CROSS_WORKSPACE -> "28000";
      case NOT_READABLE, NOT_AUTHORIZED -> "42501";
      case WRITE_NOT_ENABLED -> "25006";
      case UNRESOLVED_TABLE -> "42P01";
      case NOT_FOUND -> "42704";
      case IDEMPOTENCY_CONFLICT, UNDO_CONFLICT, CONFLICT -> "55000";
      case TOO_LARGE, TOO_MANY_ROWS -> "54000";
      case BUSY -> "53000";
      case UNAVAILABLE, ENGINE_UNAVAILABLE, ABANDONED -> "58000";
      case TIMEOUT -> "HYT00";
      case CANCELLED -> "HY008";
      case INTERNAL, UNRECOGNIZED -> "XX000";
    };
  }
}
