package io.junction.client;

import io.junction.contract.JunctionException;
import java.time.Duration;

/** A call failed in a way that sending it again may cure. */
final class RetryableFailure extends Exception {
  private static final long serialVersionUID = 1L;

  private final JunctionException problem;
  private final Duration retryAfter;

  RetryableFailure(JunctionException problem, Duration retryAfter) {
    super(problem);
    this.problem = problem;
    this.retryAfter = retryAfter;
  }

  /** What to throw if the call is not sent again. */
  JunctionException problem() {
    return problem;
  }

  /** The least pause that the server asked for. */
  Duration retryAfter() {
    return retryAfter;
  }
}
