package io.junction.worker;

import com.google.common.base.Throwables;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits at start-up for a service that may come later than the worker. */
final class ServiceWait {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceWait.class);

  private final String service;
  private Instant nextLine = Instant.MIN;
  private String cause = "";

  ServiceWait(String service) {
    this.service = service;
  }

  /** Throws the last failure once the deadline has passed. */
  void retryUntil(Instant deadline, Runnable contact) {
    RetryConfig config =
        RetryConfig.custom()
            .maxAttempts(Integer.MAX_VALUE)
            .waitDuration(Duration.ofMillis(250))
            .retryOnException(
                e -> e instanceof RuntimeException && Instant.now().isBefore(deadline))
            .build();
    Retry retry = Retry.of(service, config);
    retry.getEventPublisher().onRetry(event -> note(event.getLastThrowable()));
    retry.executeRunnable(contact);
  }

  /** Why the service last failed, not counting the calls that its circuit breaker refused. */
  String cause() {
    return cause;
  }

  private void note(Throwable failure) {
    if (!(failure.getCause() instanceof CallNotPermittedException)) {
      cause = Throwables.getRootCause(failure).toString();
    }
    if (Instant.now().isAfter(nextLine)) {
      LOG.info("Waiting for {}: {}", service, cause);
      nextLine = Instant.now().plusSeconds(10);
    }
  }
}
