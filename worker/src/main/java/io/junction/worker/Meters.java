package io.junction.worker;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.contract.Outcome;
import io.junction.contract.Overview;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.db.Database;
import io.junction.ledger.operation.Backlog;
import io.junction.ledger.operation.UpkeepReports;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;

/** The metrics that every worker has, whatever its roles. */
final class Meters {
  private Meters() {}

  static void register(Store store, MeterRegistry metrics) {
    new JvmMemoryMetrics().bindTo(metrics);
    new JvmThreadMetrics().bindTo(metrics);
    // A series that appears only with its first event has no rate at that event.
    Stream.of(Outcome.COMMITTED, Outcome.NO_OP, Outcome.ABORTED)
        .forEach(
            outcome ->
                FunctionCounter.builder(
                        "junction.operations.closed",
                        store.closings(),
                        closings -> (double) closings.closedAs(outcome))
                    .tag("outcome", outcome.code())
                    .register(metrics));
    Stream.of("conflict", "refused")
        .forEach(kind -> metrics.counter("junction.fence.refusals", "kind", kind));
    registerLedgerGauges(store, metrics);
  }

  /** These are read from PostgreSQL at each scrape, so all workers report the same. */
  private static void registerLedgerGauges(Store store, MeterRegistry metrics) {
    Gauge.builder("junction.ratify.breaker.tripped", () -> store.abortBreaker().tripped() ? 1 : 0)
        .register(metrics);
    Gauge.builder(
            "junction.oldest.open.entry.seconds", () -> store.ledger().oldestOpen().toSeconds())
        .register(metrics);
    Gauge.builder("junction.auditor.unexplained", () -> store.auditLog().totals().unexplained())
        .register(metrics);

    UpkeepReports reports = new UpkeepReports(store.db());
    Gauge.builder(
            "junction.drift.tables",
            () -> reports.census(null).map(Overview.LastCensus::orphans).orElse(0L))
        .tag("kind", "orphan")
        .register(metrics);
    Gauge.builder(
            "junction.drift.tables",
            () -> reports.census(null).map(Overview.LastCensus::phantoms).orElse(0L))
        .tag("kind", "phantom")
        .register(metrics);

    // One query serves all the gauges of a scrape.
    var latest =
        Caffeine.newBuilder()
            .expireAfterWrite(Duration.ofMillis(200))
            .<Database, Backlog>build(Backlog::read);
    Function<String, Backlog.Group> group = reason -> latest.get(store.db()).waitingFor(reason);
    Stream.concat(
            Stream.of(Backlog.NOT_WAITING), Stream.of(Waiting.Reason.values()).map(r -> r.code()))
        .forEach(
            reason ->
                Gauge.builder("junction.open.entries", () -> group.apply(reason).entries())
                    .tag("waiting_for", reason)
                    .register(metrics));
    Gauge.builder(
            "junction.longest.turn.wait.seconds",
            () -> group.apply(Waiting.Reason.TURN.code()).oldestSeconds())
        .register(metrics);
  }
}
