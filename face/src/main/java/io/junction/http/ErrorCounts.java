package io.junction.http;

import io.javalin.config.RoutesConfig;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.stream.IntStream;

/** Counts a server's answers that have a status of 400 or more. */
public final class ErrorCounts {
  private ErrorCounts() {}

  public static void register(RoutesConfig routes, MeterRegistry metrics, String server) {
    // A series that appears only with its first event has no rate at that event.
    IntStream.of(400, 401, 403, 404, 409, 413, 429, 500, 503)
        .forEach(status -> counter(metrics, server, status));
    routes.after(
        http -> {
          if (http.statusCode() >= 400) {
            counter(metrics, server, http.statusCode()).increment();
          }
        });
  }

  private static Counter counter(MeterRegistry metrics, String server, int status) {
    return Counter.builder("junction.http.errors")
        .description("HTTP answers with a status of 400 or more")
        .tags("server", server, "status", Integer.toString(status))
        .register(metrics);
  }
}
