package io.junction.port.wire;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts refusals. They are not logged, since anyone can cause them. */
final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);

  private final Map<Refusal, Counter> counters = new EnumMap<>(Refusal.class);

  Refusals(MeterRegistry metrics) {
    for (Refusal reason : Refusal.values()) {
      counters.put(
          reason,
          Counter.builder("junction.sql.refusals")
              .description("Connections and requests that the SQL port turned away")
              .tag("reason", reason.code())
              .register(metrics));
    }
  }

  void count(Refusal reason) {
    requireNonNull(counters.get(reason)).increment();
  }

  /** Logs an unexpected failure under an error id, and returns a text that names only that id. */
  static String internal(Throwable failure) {
    String id = UUID.randomUUID().toString().substring(0, 8);
    LOG.error("Error {} on the SQL port", id, failure);
    return "Junction failed. Report error id " + id + " to an operator.";
  }
}
