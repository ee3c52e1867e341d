package io.junction.worker.api;

import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Problem;
import io.junction.contract.Text;
import io.junction.http.ErrorCounts;
import io.junction.http.HttpServers;
import io.junction.ledger.access.Secret;
import io.junction.ledger.db.Changes;
import io.junction.service.Engine;
import io.junction.service.read.Reads;
import io.junction.service.write.Runs;
import io.junction.worker.Health;
import io.temporal.client.WorkflowClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The HTTP API. Its handlers parse, delegate and translate. */
public final class Api {
  /** What the handlers delegate to. */
  public record Services(
      Lake lake,
      Engine engine,
      Reads reads,
      Runs runs,
      Changes changes,
      WorkflowClient temporal,
      Health health,
      Secret adminToken,
      int workspaceRequests,
      @Nullable String temporalUi) {}

  private Api() {}

  public static Javalin start(Services services, String host, int port) {
    return HttpServers.start(
        "api",
        host,
        port,
        Duration.ofMinutes(5),
        config -> {
          Routes routes = new Routes(config, services);
          new StatementRoutes(services).register(routes);
          new TenancyRoutes(services.lake().store()).register(routes);
          new TableRoutes(services).register(routes);
          new GrantRoutes(services.lake().store()).register(routes);
          new UpkeepRoutes(services).register(routes.callingServices());
          new ConsoleRoutes(services).register(routes, config);
          String openApi = OpenApi.document();
          probe(
              config,
              "/openapi.json",
              http -> http.contentType("application/json").result(openApi));
          ErrorCounts.register(config, services.lake().metrics(), "api");
          probes(config, services.health());
        });
  }

  /** For a worker without the role api: only its health, readiness and metrics. */
  public static Javalin startProbes(Health health, String host, int port) {
    return HttpServers.start(
        "probes", host, port, Duration.ofMinutes(5), config -> probes(config, health));
  }

  private static void probes(RoutesConfig config, Health health) {
    probe(
        config,
        "/health",
        http -> Routes.send(http, "application/json", new Health.Liveness("up")));
    probe(
        config,
        "/ready",
        http ->
            http.future(
                () ->
                    health
                        .readiness()
                        .thenAccept(
                            now ->
                                Routes.send(
                                    http.status(now.ready() ? 200 : 503),
                                    "application/json",
                                    now))));
    probe(
        config,
        "/metrics",
        http ->
            http.contentType("text/plain; version=0.0.4; charset=utf-8").result(health.scrape()));
    config.exception(
        Exception.class,
        (e, http) ->
            refuse(http, e instanceof JunctionException own ? own : HttpServers.internal(http, e)));
    config.exception(
        HttpResponseException.class,
        (e, http) ->
            refuse(
                http,
                new JunctionException(
                    ErrorCode.NOT_FOUND,
                    "There is no route "
                        + http.method()
                        + " "
                        + Text.shorten(http.path(), 200)
                        + ".")));
  }

  private static void probe(RoutesConfig config, String path, Handler handler) {
    RouteList.Route route = RouteList.find("GET " + path);
    config.get(
        path,
        http -> {
          QueryParameters.read(http.queryString(), route);
          handler.handle(http);
        });
  }

  private static void refuse(Context http, JunctionException e) {
    if (e.code().retryable()) {
      http.header("Retry-After", "1");
    } else if (e.code() == ErrorCode.UNAUTHENTICATED) {
      http.header("WWW-Authenticate", "Bearer");
    }
    Routes.send(http.status(e.code().status()), "application/problem+json", Problem.of(e));
  }
}
