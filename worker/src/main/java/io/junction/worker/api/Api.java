package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.PROBES;

import com.google.common.base.Suppliers;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Problem;
import io.junction.contract.Text;
import io.junction.http.ErrorCounts;
import io.junction.http.HttpServers;
import io.junction.ledger.access.Secret;
import io.junction.worker.Health;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The HTTP API. Its handlers parse, delegate and translate. */
@Singleton
public final class Api {
  /** The API's settings. Without the address of the Temporal UI, the console links to no run. */
  public record Config(Secret adminToken, int workspaceRequests, @Nullable String temporalUi) {}

  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);
  private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

  private final Router router;
  private final Health health;
  private final MeterRegistry metrics;
  private final List<Route.Endpoint> endpoints = new ArrayList<>();

  @Inject
  Api(
      Router router,
      Health health,
      MeterRegistry metrics,
      StatementRoutes statements,
      HistoryRoute history,
      TransactionRoutes transactions,
      ChangesRoute changes,
      DownloadRoute download,
      ListingRoutes listings,
      TableRoutes tables,
      LoadRoute load,
      EraseRoute erase,
      AccessRoutes access,
      UpkeepRoutes upkeep,
      ConsoleRoutes console) {
    this.router = router;
    this.health = health;
    this.metrics = metrics;
    endpoints.addAll(statements.endpoints());
    endpoints.add(history.endpoint());
    endpoints.addAll(transactions.endpoints());
    endpoints.addAll(changes.endpoints());
    endpoints.add(download.endpoint());
    endpoints.addAll(listings.endpoints());
    endpoints.addAll(tables.endpoints());
    endpoints.add(load.endpoint());
    endpoints.add(erase.endpoint());
    endpoints.addAll(access.endpoints());
    endpoints.addAll(upkeep.endpoints());
    endpoints.addAll(console.endpoints());
  }

  public Javalin start(String host, int port) {
    return HttpServers.start("api", host, port, IDLE_TIMEOUT, this::register);
  }

  /** For a worker without the role api: only its health, readiness and metrics. */
  public static Javalin startProbes(Health health, String host, int port) {
    return HttpServers.start(
        "probes", host, port, IDLE_TIMEOUT, config -> registerProbes(config, health));
  }

  private void register(RoutesConfig config) {
    List<Route> routes = new ArrayList<>(registerProbes(config, health));
    for (Route.Endpoint endpoint : endpoints) {
      router.register(config, endpoint);
      routes.add(endpoint.route());
    }
    Supplier<String> document = Suppliers.memoize(() -> OpenApi.document(routes))::get;
    Route openApi = new Route(PROBES, "openApi", "GET /openapi.json", "This document");
    serve(config, openApi, http -> http.contentType("application/json").result(document.get()));
    routes.add(openApi);
    ConsoleFiles.register(config);
    ErrorCounts.register(config, metrics, "api");
  }

  private static List<Route> registerProbes(RoutesConfig config, Health health) {
    config.exception(Exception.class, Api::refuse);
    config.exception(HttpResponseException.class, (e, http) -> refuse(noRoute(http), http));
    Route live = new Route(PROBES, "health", "GET /health", "Whether the process runs");
    Route ready = new Route(PROBES, "ready", "GET /ready", "Whether its dependencies answer");
    Route metrics = new Route(PROBES, "metrics", "GET /metrics", "Prometheus metrics");
    serve(
        config,
        live,
        http -> ApiRequest.sendJson(http, "application/json", new Health.Liveness("up")));
    serve(config, ready, http -> http.future(() -> report(http, health)));
    serve(config, metrics, http -> http.contentType(PROMETHEUS).result(health.scrape()));
    return List.of(
        live.answers(Health.Liveness.class),
        ready.answers(Health.Readiness.class),
        metrics.answers(String.class));
  }

  private static void serve(RoutesConfig config, Route route, Handler handler) {
    config.get(
        route.path,
        http -> {
          QueryString.read(http.queryString(), route);
          handler.handle(http);
        });
  }

  private static CompletableFuture<Void> report(Context http, Health health) {
    return health
        .readiness()
        .thenAccept(
            now ->
                ApiRequest.sendJson(http.status(now.ready() ? 200 : 503), "application/json", now));
  }

  private static JunctionException noRoute(Context http) {
    String route = http.method() + " " + Text.shorten(http.path(), 200);
    return new JunctionException(ErrorCode.NOT_FOUND, "There is no route " + route + ".");
  }

  private static void refuse(Exception failure, Context http) {
    JunctionException e =
        failure instanceof JunctionException own ? own : HttpServers.internal(http, failure);
    if (e.code().retryable()) {
      http.header("Retry-After", "1");
    } else if (e.code() == ErrorCode.UNAUTHENTICATED) {
      http.header("WWW-Authenticate", "Bearer");
    }
    ApiRequest.sendJson(http.status(e.code().status()), "application/problem+json", Problem.of(e));
  }
}
