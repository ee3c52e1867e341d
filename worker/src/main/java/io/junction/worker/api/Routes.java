package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import io.junction.http.RequestIo;
import io.junction.http.WorkKind;
import io.junction.http.WorkspaceShare;
import io.junction.http.WorkspaceShares;
import io.junction.worker.api.RouteList.Route;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Registers authenticated JSON routes, which run within their workspace's share. A handler returns
 * its answer, or a future of it if it has to wait.
 */
final class Routes {
  /** What a handler returns when it has written the response itself. */
  enum Answered {
    ALREADY
  }

  private final RoutesConfig config;
  private final Api.Services services;
  private final WorkspaceShares shares;
  private final WorkKind lane;

  Routes(RoutesConfig config, Api.Services services) {
    this(config, services, sharesOf(services), WorkKind.LEDGER);
  }

  private Routes(
      RoutesConfig config, Api.Services services, WorkspaceShares shares, WorkKind lane) {
    this.config = config;
    this.services = services;
    this.shares = shares;
    this.lane = lane;
  }

  /** For handlers that call more than PostgreSQL. */
  Routes callingServices() {
    return new Routes(config, services, shares, WorkKind.SERVICES);
  }

  void get(String path, Function<ApiRequest, Object> handler) {
    add(HandlerType.GET, path, handler);
  }

  void post(String path, Function<ApiRequest, Object> handler) {
    add(HandlerType.POST, path, handler);
  }

  void getAsync(String path, Function<ApiRequest, CompletableFuture<?>> handler) {
    add(HandlerType.GET, path, handler);
  }

  void postAsync(String path, Function<ApiRequest, CompletableFuture<?>> handler) {
    add(HandlerType.POST, path, handler);
  }

  void patch(String path, Function<ApiRequest, Object> handler) {
    add(HandlerType.PATCH, path, handler);
  }

  void delete(String path, Function<ApiRequest, Object> handler) {
    add(HandlerType.DELETE, path, handler);
  }

  static void send(Context http, String type, Object body) {
    http.contentType(type)
        .header("Cache-Control", "no-store")
        .result(Json.write(body).getBytes(UTF_8));
  }

  private void add(HandlerType method, String path, Function<ApiRequest, ?> handler) {
    Route route = RouteList.find(method.name() + " " + path);
    config.addHttpHandler(
        method,
        path,
        http ->
            http.future(
                () -> shares.of(http).thenCompose(share -> serve(http, route, share, handler))));
  }

  private CompletableFuture<Answered> serve(
      Context http, Route route, WorkspaceShare share, Function<ApiRequest, ?> handler) {
    long maxBody = route.body() == byte[].class ? FileOptions.MAX_BYTES : ApiRequest.MAX_JSON_BYTES;
    return share.serve(
        http,
        maxBody,
        lane,
        () -> answer(http, handler.apply(ApiRequest.read(http, route, share, services))));
  }

  private static CompletableFuture<Answered> answer(Context http, Object answer) {
    if (answer instanceof CompletableFuture<?> later) {
      return later.thenCompose(value -> answer(http, value));
    }
    if (answer instanceof Statement statement && !statement.ended()) {
      http.status(202);
    } else if (answer instanceof Statement query && query.result() != null) {
      RequestIo.of(http).markReadOnly();
    }
    if (answer != Answered.ALREADY) {
      send(http, "application/json", answer);
    }
    return CompletableFuture.completedFuture(Answered.ALREADY);
  }

  private static WorkspaceShares sharesOf(Api.Services services) {
    return new WorkspaceShares(
        services.workspaceRequests(),
        secret ->
            secret.matches(services.adminToken())
                ? WorkspaceShares.NO_WORKSPACE
                : services.lake().store().tokens().authenticate(secret, null).workspace().id());
  }
}
