package io.junction.worker;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits at start-up for a service that may come later than the worker. */
final class Patience {
  private static final Logger LOG = LoggerFactory.getLogger(Patience.class);
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  private Patience() {}

  static void forever(String service, Runnable contact) {
    await(service, Duration.ofDays(36_500), contact, IllegalStateException::new);
  }

  static void await(
      String service, Duration limit, Runnable contact, Function<String, RuntimeException> giveUp) {
    Instant end = Instant.now().plus(limit);
    Instant nextLine = Instant.MIN;
    String why = "";
    while (Instant.now().isBefore(end)) {
      try {
        contact.run();
        return;
      } catch (RuntimeException e) {
        why = e.getCause() instanceof CallNotPermittedException ? why : rootCause(e);
        if (Instant.now().isAfter(nextLine)) {
          LOG.info("Waiting for {}: {}", service, why);
          nextLine = Instant.now().plus(BETWEEN_LINES);
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
    throw giveUp.apply(why);
  }

  static String rootCause(Throwable failure) {
    return failure.getCause() == null ? failure.toString() : rootCause(failure.getCause());
  }
}
