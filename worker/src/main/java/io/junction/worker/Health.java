package io.junction.worker;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether this worker can serve, and its metrics. Neither holds tenant data. */
public final class Health {
  /**
   * The answer of {@code /ready}.
   *
   * @param failing the dependencies that do not answer, or {@code draining}
   */
  public record Readiness(boolean ready, List<String> failing) {}

  /** The answer of {@code /health}. */
  public record Liveness(String status) {}

  private static final Logger LOG = LoggerFactory.getLogger(Health.class);

  private final Map<String, Runnable> checks = new LinkedHashMap<>();
  private final Set<String> away = ConcurrentHashMap.newKeySet();
  private final ExecutorService probes = Executors.newCachedThreadPool();
  private final Meters metrics;
  private final AtomicInteger requests = new AtomicInteger();
  private volatile boolean draining;

  Health(Meters metrics) {
    this.metrics = metrics;
  }

  /** Adds a dependency, before any request is served. */
  void watch(String name, Runnable check) {
    checks.put(name, check);
  }

  /** Asks all dependencies at once, so that their timeouts do not add up. */
  public Readiness readiness() {
    if (draining) {
      return new Readiness(false, List.of("draining"));
    }
    Map<String, CompletableFuture<Boolean>> answers = new LinkedHashMap<>();
    checks.forEach(
        (name, check) ->
            answers.put(name, CompletableFuture.supplyAsync(() -> passes(name, check), probes)));
    List<String> failing =
        answers.entrySet().stream()
            .filter(answer -> !answer.getValue().join())
            .map(Map.Entry::getKey)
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

  /** The cause goes only to the log, once for each outage: anyone may ask for readiness. */
  private boolean passes(String name, Runnable check) {
    try {
      check.run();
      if (away.remove(name)) {
        LOG.info("The dependency {} answers", name);
      }
      return true;
    } catch (RuntimeException e) {
      if (away.add(name)) {
        LOG.warn("The dependency {} is not ready: {}", name, Patience.rootCause(e));
      }
      return false;
    }
  }
}
