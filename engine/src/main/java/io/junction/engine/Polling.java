package io.junction.engine;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waits for work on another thread, for as long as it is wanted. */
public final class Polling {
  private static final Duration TICK = Duration.ofMillis(500);

  private Polling() {}

  /**
   * The work's result. The caller stops the work if there is none.
   *
   * @param wanted asked twice a second on the calling thread; false ends the wait
   */
  public static <T> Optional<T> await(Future<T> work, BooleanSupplier wanted)
      throws InterruptedException, ExecutionException {
    while (true) {
      try {
        return Optional.of(work.get(TICK.toMillis(), TimeUnit.MILLISECONDS));
      } catch (TimeoutException running) {
        if (!wanted.getAsBoolean()) {
          return Optional.empty();
        }
      }
    }
  }
}
