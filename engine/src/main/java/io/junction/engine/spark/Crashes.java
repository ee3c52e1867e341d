package io.junction.engine.spark;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.sparkproject.io.grpc.Status;
import org.sparkproject.io.grpc.StatusRuntimeException;

/** Tells the failures that a statement may have caused by taking a JVM of Spark down. */
final class Crashes {
  /** Of an Error on the statement's own thread, Spark sends the message and not the type. */
  private static final Pattern OUT_OF_MEMORY =
      Pattern.compile(
          "(?i)heap|memory|GC overhead|Metaspace|array (size|length)|implementation limit");

  private Crashes() {}

  /**
   * The id of the crash, if the failure is one. A broken connection has the server's start, which
   * all its statements share. A fatal error that the server itself reports has an id of its own.
   */
  static Optional<String> of(
      StatusRuntimeException failure, String serverStart, BooleanSupplier sparkSurvives) {
    Map<String, String> info = SparkFailures.errorInfo(failure);
    Status status = failure.getStatus();
    String message = requireNonNullElse(status.getDescription(), "");
    if (!info.isEmpty()) {
      // Spark gives the loss of an executor no type, and no SQLSTATE of its own.
      boolean fatal =
          !SparkFailures.isStatementsOwn(info.getOrDefault("sqlState", ""))
              && (message.contains("java.lang.OutOfMemoryError")
                  || message.contains("ExecutorLostFailure"));
      return fatal ? Optional.of(UUID.randomUUID().toString()) : Optional.empty();
    }
    return switch (status.getCode()) {
      case UNAVAILABLE, INTERNAL -> Optional.of(serverStart);
      // So Spark answers when the statement's thread dies of an Error.
      case UNKNOWN -> {
        if (!sparkSurvives.getAsBoolean()) {
          yield Optional.of(serverStart);
        }
        yield OUT_OF_MEMORY.matcher(message).find()
            ? Optional.of(UUID.randomUUID().toString())
            : Optional.empty();
      }
      default -> Optional.empty();
    };
  }

  /** Whether it was cancelled, or overflowed a task's stack, which ends that task's JVM. */
  static boolean mayFollow(StatusRuntimeException failure) {
    Map<String, String> info = SparkFailures.errorInfo(failure);
    Status status = failure.getStatus();
    return status.getCode() == Status.Code.CANCELLED
        || info.getOrDefault("errorClass", "").equals("OPERATION_CANCELED")
        || (!SparkFailures.isStatementsOwn(info.getOrDefault("sqlState", ""))
            && requireNonNullElse(status.getDescription(), "")
                .contains("java.lang.StackOverflowError"));
  }
}
