package io.junction.worker;

import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Overview;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.operation.Backlog;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics that every worker has, whatever its roles. */
final class Meters {
  /** What PostgreSQL said at a scrape. It is the same for all workers. */
  private record Reading(
      Backlog backlog, boolean breakerTripped, long unexplained, long orphans, long phantoms) {}

  private final Store store;
  private final PrometheusMeterRegistry registry;
  private volatile @Nullable Reading latest;

  Meters(Store store, PrometheusMeterRegistry registry) {
    this.store = store;
    this.registry = registry;
    new JvmMemoryMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    // A series that appears only with its first event has no rate at that event.
    Stream.of(Outcome.COMMITTED, Outcome.NO_OP, Outcome.ABORTED)
        .forEach(
            outcome ->
                FunctionCounter.builder(
                        "junction.operations.closed",
                        store.closings(),
                        closings -> (double) closings.closedAs(outcome))
                    .tag("outcome", outcome.code())
                    .register(registry));
    Stream.of("conflict", "refused")
        .forEach(kind -> registry.counter("junction.fence.refusals", "kind", kind));

    gauge("junction.oldest.open.entry.seconds", r -> r.backlog().oldestSeconds());
    gauge("junction.ratify.breaker.tripped", r -> r.breakerTripped() ? 1 : 0);
    gauge("junction.auditor.unexplained", Reading::unexplained);
    gauge("junction.drift.tables", Reading::orphans, "kind", "orphan");
    gauge("junction.drift.tables", Reading::phantoms, "kind", "phantom");
    gauge(
        "junction.longest.turn.wait.seconds",
        r -> r.backlog().waitingFor(Waiting.Reason.TURN.code()).oldestSeconds());
    Stream.concat(
            Stream.of(Backlog.NOT_WAITING), Stream.of(Waiting.Reason.values()).map(r -> r.code()))
        .forEach(
            reason ->
                gauge(
                    "junction.open.entries",
                    r -> r.backlog().waitingFor(reason).entries(),
                    "waiting_for",
                    reason));
  }

  /**
   * The gauges share one reading, so that an outage costs a scrape one timeout and not one each.
   */
  String scrape() {
    try {
      Optional<Overview.LastCensus> census = store.upkeepReports().census(null);
      latest =
          new Reading(
              Backlog.read(store.db()),
              store.abortBreaker().tripped(),
              store.auditLog().totals().unexplained(),
              census.map(Overview.LastCensus::orphans).orElse(0L),
              census.map(Overview.LastCensus::phantoms).orElse(0L));
    } catch (JunctionException away) {
      latest = null;
    }
    return registry.scrape();
  }

  private void gauge(String name, ToLongFunction<Reading> value, String... tags) {
    Gauge.builder(
            name,
            () -> {
              Reading reading = latest;
              return reading == null ? Double.NaN : (double) value.applyAsLong(reading);
            })
        .tags(tags)
        .register(registry);
  }
}
