package io.junction.service.statement;

import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * How long a caller waits for its statement to end. No thread waits with it.
 *
 * @param executor where the ledger is read again
 */
public record Wait(long deadlineNanos, Executor executor) {
  public static final int DEFAULT_SECONDS = 30;
  public static final int MAX_SECONDS = 60;

  public static Wait ofSeconds(long seconds, Executor executor) {
    if (seconds < 0 || seconds > MAX_SECONDS) {
      throw JunctionException.invalid("\"wait_seconds\" is between 0 and " + MAX_SECONDS + ".");
    }
    return new Wait(System.nanoTime() + Duration.ofSeconds(seconds).toNanos(), executor);
  }

  Duration remaining() {
    return Duration.ofNanos(deadlineNanos - System.nanoTime());
  }
}
