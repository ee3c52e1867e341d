package io.junction.engine.spark;

import io.junction.contract.ErrorCode;
import io.junction.contract.StatementError;
import io.junction.contract.Text;
import io.junction.contract.Waiting;
import io.junction.engine.Scope;
import io.junction.ledger.access.Secret;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.protocol.EngineReport;
import io.junction.sql.facts.SettingAdvice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.connect.proto.FetchErrorDetailsResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.com.google.protobuf.Any;
import org.sparkproject.com.google.rpc.ErrorInfo;
import org.sparkproject.io.grpc.Status;
import org.sparkproject.io.grpc.StatusRuntimeException;
import org.sparkproject.io.grpc.protobuf.StatusProto;

/** Tells a statement's own fault from a passing one, by the types and origins of Spark's errors. */
final class SparkFailures {
  private static final Logger LOG = LoggerFactory.getLogger(SparkFailures.class);
  private static final String ICEBERG = "org.apache.iceberg.exceptions.";

  /** The face or the upstream was unavailable, or the attempt had been revoked. */
  private static final Set<String> CATALOG_FAULTS =
      Set.of(
          "CommitStateUnknownException",
          "ServiceFailureException",
          "ServiceUnavailableException",
          "RESTException",
          "ForbiddenException",
          "NotAuthorizedException");

  /** Where Iceberg finds that another commit has changed what this one read. */
  private static final Set<String> CONFLICT_CHECKS =
      Set.of(
          "org.apache.iceberg.MergingSnapshotProducer",
          "org.apache.iceberg.ManifestFilterManager",
          "org.apache.iceberg.BaseRowDelta");

  private static final Pattern LOCATION =
      Pattern.compile("[^\\s'\"(\\[]{0,300}/ws_[0-9a-f]{32}/ds_[0-9a-f]{32}");

  private SparkFailures() {}

  static EngineReport report(
      StatusRuntimeException failure,
      String sentSql,
      Function<String, FetchErrorDetailsResponse> details,
      BooleanSupplier sparkSurvives) {
    if (isStackOverflow(failure.getStatus())) {
      return new EngineReport.Rejected(
          StatementError.of(
              ErrorCode.SQL_ERROR,
              "Spark ran out of stack on this statement. Look for a deeply nested expression, or a regular expression that repeats a group over a long string."));
    }
    Map<String, String> info = errorInfo(failure);
    String errorClass = info.getOrDefault("errorClass", "");
    String errorId = info.get("errorId");
    if (errorId == null || isUnknownSession(failure) || errorClass.equals("OPERATION_CANCELED")) {
      return lost(failure);
    }
    List<FetchErrorDetailsResponse.Error> causes;
    try {
      causes = details.apply(errorId).getErrorsList();
    } catch (StatusRuntimeException e) {
      return lost(e);
    }
    if (causes.isEmpty()) {
      return lost(failure);
    } else if (causes.stream().anyMatch(SparkFailures::isConflict)) {
      return interrupted(Waiting.Reason.RETRY, Operation.OVERTAKEN.message());
    }
    for (FetchErrorDetailsResponse.Error cause : causes) {
      if (typeOf(cause).startsWith(ICEBERG)
          && CATALOG_FAULTS.contains(typeOf(cause).substring(ICEBERG.length()))) {
        return interrupted(
            Waiting.Reason.CATALOG, "Spark's call to the catalog failed: " + cause.getMessage());
      }
    }
    Optional<StatementError> storage = StorageFaults.among(causes);
    if (storage.isPresent()) {
      LOG.warn("Spark's storage failed: {}", causes.get(causes.size() - 1).getMessage());
      return new EngineReport.Rejected(storage.get());
    }
    // Causes come outermost first, and the innermost with a SQLSTATE is the most exact.
    Optional<FetchErrorDetailsResponse.Error> stated =
        causes.stream().filter(SparkFailures::hasState).reduce((outer, inner) -> inner);
    if (stated.isEmpty() && !sparkSurvives.getAsBoolean()) {
      return lost(failure);
    }
    FetchErrorDetailsResponse.Error cause = stated.orElse(causes.get(causes.size() - 1));
    String state =
        stated.map(e -> e.getSparkThrowable().getSqlState()).orElse(info.get("sqlState"));
    return new EngineReport.Rejected(
        new StatementError(ErrorCode.SQL_ERROR, plain(cause), state, false)
            .at(ErrorPositions.inPasted(cause, sentSql)));
  }

  /** The report with logical names in place of physical ones, and without the credential. */
  static EngineReport inUserTerms(EngineReport report, Scope scope, Secret credential) {
    if (!(report instanceof EngineReport.Rejected rejected)) {
      return report;
    }
    StatementError error = rejected.error();
    String message = error.message().replace(credential.text(), "(credential)");
    for (Dataset dataset : scope.datasets()) {
      if (dataset.location() != null) {
        message = message.replace(dataset.location(), dataset.fullName());
      }
    }
    String created = scope.plan() == null ? "(table)" : scope.plan().target();
    message = LOCATION.matcher(message).replaceAll(Matcher.quoteReplacement(created));
    return new EngineReport.Rejected(error.withMessage(message));
  }

  static boolean isUnknownSession(StatusRuntimeException failure) {
    return errorInfo(failure).getOrDefault("errorClass", "").startsWith("INVALID_HANDLE");
  }

  static EngineReport interrupted(Waiting.Reason reason, String why) {
    return new EngineReport.Interrupted(Waiting.of(reason, why));
  }

  static EngineReport stopped() {
    return interrupted(Waiting.Reason.RETRY, "The attempt was stopped.");
  }

  static EngineReport lost(StatusRuntimeException failure) {
    if (failure.getStatus().getCode() != Status.Code.CANCELLED) {
      // Spark's own description may quote the statement. A cause is the client's.
      LOG.warn(
          "A statement's call to Spark broke off: {}{}",
          failure.getStatus().getCode(),
          failure.getCause() == null ? "" : ", " + failure.getCause());
    }
    return interrupted(
        Waiting.Reason.ENGINE,
        "Spark was lost during the statement (" + failure.getStatus().getCode() + ").");
  }

  /** Spark sends only an Error's message, and this one has none. A cause is the client's own. */
  private static boolean isStackOverflow(Status status) {
    String message = status.getDescription();
    return status.getCode() == Status.Code.UNKNOWN
        && status.getCause() == null
        && (message == null || message.isEmpty());
  }

  private static boolean isConflict(FetchErrorDetailsResponse.Error cause) {
    return typeOf(cause).equals(ICEBERG + "CommitFailedException")
        || (typeOf(cause).equals(ICEBERG + "ValidationException")
            && cause.getStackTraceList().stream()
                .filter(frame -> CONFLICT_CHECKS.contains(frame.getDeclaringClass()))
                .anyMatch(frame -> frame.getMethodName().startsWith("validate")));
  }

  private static boolean hasState(FetchErrorDetailsResponse.Error cause) {
    return isStatementsOwn(cause.getSparkThrowable().getSqlState());
  }

  /** Whether a SQLSTATE says what is wrong with the statement, and not with the system. */
  static boolean isStatementsOwn(String state) {
    return !state.isEmpty()
        && !state.startsWith("XX")
        && !state.startsWith("HY")
        && !state.startsWith("58");
  }

  private static String typeOf(FetchErrorDetailsResponse.Error cause) {
    return cause.getErrorTypeHierarchyCount() == 0 ? "" : cause.getErrorTypeHierarchy(0);
  }

  /** The message without an analysis error's plan, stack frames, or advice on Spark's settings. */
  private static String plain(FetchErrorDetailsResponse.Error cause) {
    String message =
        Text.shorten(cause.getMessage().isBlank() ? typeOf(cause) : cause.getMessage(), 20_000);
    boolean analysis =
        cause.getErrorTypeHierarchyList().contains("org.apache.spark.sql.AnalysisException");
    int end = message.indexOf(analysis ? ";\n" : "\n\tat ");
    String text = (end < 0 ? message : message.substring(0, end)).strip();
    boolean usersOwn = cause.getSparkThrowable().getErrorClass().equals("USER_RAISED_EXCEPTION");
    return usersOwn ? text : SettingAdvice.removedFrom(text);
  }

  static Map<String, String> errorInfo(StatusRuntimeException failure) {
    org.sparkproject.com.google.rpc.Status status = StatusProto.fromThrowable(failure);
    for (Any detail : status == null ? List.<Any>of() : status.getDetailsList()) {
      if (detail.is(ErrorInfo.class)) {
        return Uncheck.get(() -> detail.unpack(ErrorInfo.class)).getMetadataMap();
      }
    }
    return Map.of();
  }
}
