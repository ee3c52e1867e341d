package io.junction.client;

import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * How long a client goes on sending a call again.
 *
 * @param limit counted from the call's first failure
 * @param wanted the caller's say, given the latest failure
 */
record Patience(Duration limit, Predicate<JunctionException> wanted) {
  static final Patience USUAL = new Patience(Duration.ofMinutes(2), failure -> true);

  private static final long SLICE_MILLIS = 100;

  /** Sleeps through the pause. False means give up: the time is spent or the caller said stop. */
  boolean pause(Duration pause, Duration spent, JunctionException failure) {
    if (spent.plus(pause).compareTo(limit) > 0) {
      return false;
    }
    try {
      for (long left = pause.toMillis(); wanted.test(failure); left -= SLICE_MILLIS) {
        if (left <= 0) {
          return true;
        }
        Thread.sleep(Math.min(left, SLICE_MILLIS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }
}
