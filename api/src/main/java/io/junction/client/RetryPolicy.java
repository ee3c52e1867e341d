package io.junction.client;

import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * When a client sends a call again. It is not Resilience4j's Retry, which sleeps through a pause:
 * {@link JunctionClient#resendingWhile} promises to ask the caller all through it.
 *
 * @param limit counted from the call's first failure
 * @param condition asked with the latest failure
 */
record RetryPolicy(Duration limit, Predicate<JunctionException> condition) {
  static final RetryPolicy DEFAULT = new RetryPolicy(Duration.ofMinutes(2), failure -> true);

  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long MAX_PAUSE_MILLIS = 2_000;
  private static final long POLL_MILLIS = 100;

  /** Pauses before a retry, counted from 0. False if the time is spent or the caller said stop. */
  boolean pause(int retry, Duration spent, RetryableFailure failure) {
    long backoff = Math.min(FIRST_PAUSE_MILLIS << Math.min(retry, 30), MAX_PAUSE_MILLIS);
    long pause = Math.max(backoff, failure.retryAfter().toMillis());
    if (spent.plusMillis(pause).compareTo(limit) > 0) {
      return false;
    }
    try {
      for (long left = pause; condition.test(failure.problem()); left -= POLL_MILLIS) {
        if (left <= 0) {
          return true;
        }
        Thread.sleep(Math.min(left, POLL_MILLIS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }
}
