package io.junction.workflows;

import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries Junction's errors through Temporal. A failure's type is the error's code. */
public final class Failures {
  private Failures() {}

  /** A refusal as a failure that Temporal does not retry. */
  public static ApplicationFailure refused(JunctionException refusal) {
    return withoutStackTrace(
        ApplicationFailure.newNonRetryableFailure(refusal.detail(), refusal.code().code()));
  }

  /** The failure that ends the workflow of a write that did not succeed. */
  public static ApplicationFailure ended(Statement statement, StatementError error) {
    return withoutStackTrace(
        ApplicationFailure.newNonRetryableFailure(error.message(), error.code().code(), statement));
  }

  /** The statement that a workflow's failure carries, if any. */
  public static Optional<Statement> statement(Throwable failure) {
    return causes(failure)
        .filter(cause -> cause.getDetails().getSize() == 1)
        .findFirst()
        .map(cause -> cause.getDetails().get(0, Statement.class));
  }

  /** The refusal behind a failure, if that is what it is. */
  public static Optional<JunctionException> refusal(Throwable failure) {
    return causes(failure)
        .filter(cause -> cause.isNonRetryable() && cause.getDetails().getSize() == 0)
        .findFirst()
        .flatMap(
            cause ->
                Coded.parse(ErrorCode.class, cause.getType())
                    .map(code -> new JunctionException(code, cause.getOriginalMessage())));
  }

  /** For the caller of a workflow. */
  public static void throwIfRefusal(Throwable failure) {
    Optional<JunctionException> refusal = refusal(failure);
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  /** An outage as a failure that Temporal retries. */
  public static ApplicationFailure unavailable(JunctionException outage) {
    return withoutStackTrace(ApplicationFailure.newFailure(outage.detail(), outage.code().code()));
  }

  /** Calls a step. If it refuses, the workflow fails with that refusal. */
  public static <T> T failOnRefusal(Supplier<T> step) {
    try {
      return step.get();
    } catch (ActivityFailure failure) {
      throw refusal(failure).<RuntimeException>map(Failures::refused).orElse(failure);
    }
  }

  private static Stream<ApplicationFailure> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(ApplicationFailure.class::isInstance)
        .map(ApplicationFailure.class::cast);
  }

  /** An expected failure needs its words in the Temporal UI, not a stack trace. */
  private static ApplicationFailure withoutStackTrace(ApplicationFailure failure) {
    failure.setStackTrace(new StackTraceElement[0]);
    return failure;
  }
}
