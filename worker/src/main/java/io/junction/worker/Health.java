package io.junction.worker;

import static java.util.Objects.requireNonNull;

import io.junction.activities.bridge.SparkBridge;
import io.junction.catalog.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Whether this worker can serve, and its metrics. Neither holds tenant data. */
public final class Health {
  /**
   * The answer of {@code /ready}.
   *
   * @param failing the dependencies that do not answer, or {@code draining}
   */
  public record Readiness(boolean ready, List<String> failing) {}

  private final Map<String, Runnable> checks = new LinkedHashMap<>();
  private final PrometheusMeterRegistry metrics;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean draining;

  Health(Lake lake, SparkBridge spark, TemporalHost temporal, PrometheusMeterRegistry metrics) {
    this.metrics = metrics;
    Store store = lake.store();
    checks.put("postgres", store.db()::ping);
    checks.put("temporal", temporal::ping);
    checks.put("spark", spark::ping);
    checks.put("catalog", lake.upstream()::ping);
    Gauge.builder("junction.ratify.breaker.tripped", () -> store.abortBreaker().tripped() ? 1 : 0)
        .register(metrics);
    Gauge.builder(
            "junction.oldest.open.entry.seconds", () -> store.ledger().oldestOpen().toSeconds())
        .register(metrics);
  }

  public Readiness readiness() {
    List<String> failing =
        draining
            ? List.of("draining")
            : checks.keySet().stream()
                .filter(name -> !passes(requireNonNull(checks.get(name))))
                .toList();
    return new Readiness(failing.isEmpty(), failing);
  }

  public String scrape() {
    return metrics.scrape();
  }

  /** Runs a request that starts new work, unless the worker is draining. */
  public <T> T accept(Supplier<T> request) {
    requests.incrementAndGet();
    try {
      if (draining) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE, "This worker is stopping. Send the request again.");
      }
      return request.get();
    } finally {
      requests.decrementAndGet();
    }
  }

  void drain() {
    draining = true;
  }

  /** Gives accepted requests the time to send their answers. */
  void awaitIdle(Duration patience) throws InterruptedException {
    long end = System.nanoTime() + patience.toNanos();
    do {
      Thread.sleep(100);
    } while (requests.get() > 0 && end - System.nanoTime() > 0);
  }

  private static boolean passes(Runnable check) {
    try {
      check.run();
      return true;
    } catch (RuntimeException e) {
      return false;
    }
  }
}
