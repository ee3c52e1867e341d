package io.junction.workflows;

import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.temporal.failure.ApplicationFailure;
import java.util.Optional;

/** Carries Junction's errors through Temporal. A failure's type is the error's code. */
public final class Failures {
  private Failures() {}

  /** A refusal as a failure that Temporal does not retry. */
  public static ApplicationFailure refused(JunctionException refusal) {
    return plain(
        ApplicationFailure.newNonRetryableFailure(refusal.detail(), refusal.code().code()));
  }

  /** The failure that ends the workflow of a write that did not succeed. */
  public static ApplicationFailure ended(Statement statement, StatementError error) {
    return plain(
        ApplicationFailure.newNonRetryableFailure(error.message(), error.code().code(), statement));
  }

  /** The statement that a workflow's failure carries, if any. */
  public static Optional<Statement> statement(Throwable failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof ApplicationFailure application && application.getDetails().getSize() == 1) {
        return Optional.of(application.getDetails().get(0, Statement.class));
      }
    }
    return Optional.empty();
  }

  /** The refusal behind a failure, if that is what it is. */
  public static Optional<JunctionException> refusal(Throwable failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof ApplicationFailure application
          && application.isNonRetryable()
          && application.getDetails().getSize() == 0) {
        return Coded.parse(ErrorCode.class, application.getType())
            .map(code -> new JunctionException(code, application.getOriginalMessage()));
      }
    }
    return Optional.empty();
  }

  /** An outage as a failure that Temporal retries. */
  public static ApplicationFailure unavailable(JunctionException outage) {
    return plain(ApplicationFailure.newFailure(outage.detail(), outage.code().code()));
  }

  /** Fails the workflow with the refusal behind a step's failure, if that is what it is. */
  public static void rethrowRefusal(Throwable failure) {
    Optional<JunctionException> refusal = refusal(failure);
    if (refusal.isPresent()) {
      throw refused(refusal.get());
    }
  }

  /** An expected failure needs its words in the Temporal UI, not a stack trace. */
  private static ApplicationFailure plain(ApplicationFailure failure) {
    failure.setStackTrace(new StackTraceElement[0]);
    return failure;
  }
}
