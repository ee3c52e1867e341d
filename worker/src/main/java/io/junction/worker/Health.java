package io.junction.worker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Throwables;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.spark.SparkClient;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether this worker can serve, and its metrics. Neither holds tenant data. */
@Singleton
public final class Health {
  /**
   * The answer of {@code /ready}.
   *
   * @param failing the dependencies that do not answer, or {@code draining}
   * @param advice what to install, if Spark lacks the right plugin
   */
  public record Readiness(
      boolean ready,
      List<String> failing,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String advice) {}

  /** The answer of {@code /health}. */
  public record Liveness(String status) {}

  private static final Logger LOG = LoggerFactory.getLogger(Health.class);

  private final Map<String, Runnable> checks = new LinkedHashMap<>();
  private final Set<String> unavailable = ConcurrentHashMap.newKeySet();
  private final ExecutorService probes = Executors.newCachedThreadPool();
  private final Meters metrics;
  private final AtomicInteger requests = new AtomicInteger();
  private Supplier<Optional<String>> pluginProblem = Optional::empty;
  private volatile boolean draining;
  private @Nullable CompletableFuture<Readiness> latest;

  @Inject
  Health(Meters metrics) {
    this.metrics = metrics;
  }

  /** Adds a dependency, before any request is served. */
  void watch(String name, Runnable check) {
    checks.put(name, check);
  }

  /** Adds Spark, whose ping also finds out which plugin it has. */
  void watchSpark(SparkClient spark) {
    watch("spark", spark::ping);
    pluginProblem = spark::pluginProblem;
  }

  /** Callers that come during a check share it, since anyone may ask and it can take seconds. */
  public synchronized CompletableFuture<Readiness> readiness() {
    if (draining) {
      return CompletableFuture.completedFuture(new Readiness(false, List.of("draining"), null));
    }
    if (latest == null || latest.isDone()) {
      latest = CompletableFuture.supplyAsync(this::checkAll, probes);
    }
    return latest.copy();
  }

  /** Asks all dependencies at once, so that their timeouts do not add up. */
  private Readiness checkAll() {
    Map<String, CompletableFuture<Boolean>> answers = new LinkedHashMap<>();
    checks.forEach(
        (name, check) ->
            answers.put(name, CompletableFuture.supplyAsync(() -> passes(name, check), probes)));
    List<String> failing = new ArrayList<>(answers.keySet());
    failing.removeIf(name -> requireNonNull(answers.get(name)).join());
    Optional<String> advice = pluginProblem.get();
    advice.ifPresent(unused -> failing.add("spark-plugin"));
    return new Readiness(failing.isEmpty(), failing, advice.orElse(null));
  }

  public String scrape() {
    return metrics.scrape();
  }

  /** Runs a request that starts new work, unless the worker is draining. */
  public <T> CompletableFuture<T> accept(Supplier<CompletableFuture<T>> request) {
    requests.incrementAndGet();
    return CompletableFuture.completedFuture(draining)
        .thenCompose(
            stopping -> {
              if (stopping) {
                throw new JunctionException(
                    ErrorCode.UNAVAILABLE, "This worker is stopping. Send the request again.");
              }
              return request.get();
            })
        .whenComplete((answer, failure) -> requests.decrementAndGet());
  }

  void drain() {
    draining = true;
  }

  /** Gives accepted requests the time to send their answers. */
  void awaitIdle(Duration timeout) throws InterruptedException {
    long end = System.nanoTime() + timeout.toNanos();
    do {
      Thread.sleep(100);
    } while (requests.get() > 0 && end - System.nanoTime() > 0);
  }

  /** The cause goes only to the log, once for each outage: anyone may ask for readiness. */
  private boolean passes(String name, Runnable check) {
    try {
      check.run();
      if (unavailable.remove(name)) {
        LOG.info("The dependency {} answers", name);
      }
      return true;
    } catch (RuntimeException e) {
      if (unavailable.add(name)) {
        LOG.warn("The dependency {} is not ready: {}", name, Throwables.getRootCause(e).toString());
      }
      return false;
    }
  }
}
