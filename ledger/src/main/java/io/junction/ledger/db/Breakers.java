package io.junction.ledger.db;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.function.Predicate;

/** The one circuit-breaker policy for the services that Junction calls. */
public final class Breakers {
  private Breakers() {}

  /** Opens after three outages in a row, and tries again a second later. */
  public static CircuitBreaker of(String name, Predicate<Throwable> isOutage) {
    return CircuitBreaker.of(
        name,
        CircuitBreakerConfig.custom()
            .slidingWindowSize(3)
            .minimumNumberOfCalls(3)
            .failureRateThreshold(100)
            .slowCallDurationThreshold(Duration.ofDays(365))
            .waitDurationInOpenState(Duration.ofSeconds(1))
            .permittedNumberOfCallsInHalfOpenState(2)
            .recordException(isOutage)
            .build());
  }
}
