package io.junction.activities.bridge;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.sparkproject.io.grpc.Status;
import org.sparkproject.io.grpc.StatusRuntimeException;

/** Tells the failures that a statement may have caused by taking a JVM of Spark down. */
final class Stops {
  private Stops() {}

  /**
   * The id of the stop, if the failure is one. A broken connection has the server's start, which
   * all its statements share. A fatal error that the server itself reports has an id of its own.
   */
  static Optional<String> of(
      StatusRuntimeException failure, String serverStart, BooleanSupplier sparkSurvives) {
    Map<String, String> info = SparkFailures.errorInfo(failure);
    Status status = failure.getStatus();
    if (!info.isEmpty()) {
      // Spark gives the loss of an executor no type, and no SQLSTATE of its own.
      String message = requireNonNullElse(status.getDescription(), "");
      boolean fatal =
          !SparkFailures.isStatementsOwn(info.getOrDefault("sqlState", ""))
              && (message.contains("java.lang.OutOfMemoryError")
                  || message.contains("ExecutorLostFailure"));
      return fatal ? Optional.of(UUID.randomUUID().toString()) : Optional.empty();
    }
    return switch (status.getCode()) {
      case UNAVAILABLE, INTERNAL -> Optional.of(serverStart);
      // So Spark answers when the statement's thread dies of an Error.
      case UNKNOWN ->
          Optional.of(sparkSurvives.getAsBoolean() ? UUID.randomUUID().toString() : serverStart);
      default -> Optional.empty();
    };
  }
}
