package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.net.ConnectException;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ServiceWaitTest {
  private final ServiceWait wait = new ServiceWait("PostgreSQL");
  private final AtomicInteger calls = new AtomicInteger();

  @Test
  void retriesUntilTheServiceAnswersAndKeepsItsOwnCause() {
    wait.retryUntil(Instant.MAX, this::failTwice);

    assertThat(calls).hasValue(3);
    assertThat(wait.cause()).isEqualTo("java.net.ConnectException: refused");
  }

  @Test
  void givesUpAtTheDeadline() {
    assertThatThrownBy(() -> wait.retryUntil(Instant.now(), this::failTwice))
        .hasRootCauseMessage("refused");
    assertThat(calls).hasValue(1);
  }

  private void failTwice() {
    int call = calls.incrementAndGet();
    if (call < 3) {
      throw new IllegalStateException(
          call == 1
              ? new ConnectException("refused")
              : CallNotPermittedException.createCallNotPermittedException(
                  CircuitBreaker.ofDefaults("postgres")));
    }
  }
}
