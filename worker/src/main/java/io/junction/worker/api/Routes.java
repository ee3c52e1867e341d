package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import java.util.function.Function;

/** Registers authenticated JSON routes. */
final class Routes {
  /** What a handler returns when it has written the response itself. */
  enum Answered {
    ALREADY
  }

  private final RoutesConfig config;
  private final Api.Services services;

  Routes(RoutesConfig config, Api.Services services) {
    this.config = config;
    this.services = services;
  }

  void get(String path, Function<Call, Object> handler) {
    add(HandlerType.GET, path, handler);
  }

  void post(String path, Function<Call, Object> handler) {
    add(HandlerType.POST, path, handler);
  }

  void patch(String path, Function<Call, Object> handler) {
    add(HandlerType.PATCH, path, handler);
  }

  void delete(String path, Function<Call, Object> handler) {
    add(HandlerType.DELETE, path, handler);
  }

  static void send(Context http, String type, Object body) {
    http.contentType(type)
        .header("Cache-Control", "no-store")
        .result(Json.write(body).getBytes(UTF_8));
  }

  private void add(HandlerType method, String path, Function<Call, Object> handler) {
    config.addHttpHandler(
        method,
        path,
        http -> {
          Object answer =
              handler.apply(
                  Call.authenticate(http, services.lake().store(), services.adminToken()));
          if (answer instanceof Statement statement && !statement.ended()) {
            http.status(202);
          }
          if (answer != Answered.ALREADY) {
            send(http, "application/json", answer);
          }
        });
  }
}
