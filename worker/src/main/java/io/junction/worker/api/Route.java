package io.junction.worker.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.http.WorkKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a route takes and answers. Requests are held to it, and the OpenAPI document shows it. */
final class Route {
  /** A route's tag in the document. */
  enum Group {
    /** These take an idempotency key. */
    WRITES,
    STATEMENTS,
    TABLES,
    ACCESS,
    /** These need the admin token. */
    ADMIN,
    /** These need no token. */
    PROBES
  }

  /** A query parameter, which may be left out. */
  record QueryParameter(String name, Class<?> type, String description) {}

  /** A route with its handler, whose future completes once the response is set or sent. */
  record Endpoint(Route route, Function<ApiRequest, CompletableFuture<Void>> handler) {}

  final Group group;
  final String id;
  final String method;
  final String path;
  final String summary;
  final List<QueryParameter> parameters = new ArrayList<>();
  @Nullable Class<?> body;
  Class<?> answer = JsonNode.class;
  WorkKind kind;
  boolean creates;

  /** Takes the method and path as in {@code GET /health}. Generated clients depend on the id. */
  Route(Group group, String id, String methodAndPath, String summary) {
    this.group = group;
    this.id = id;
    this.method = methodAndPath.substring(0, methodAndPath.indexOf(' '));
    this.path = methodAndPath.substring(method.length() + 1);
    this.summary = summary;
    this.kind = group == Group.WRITES || group == Group.ADMIN ? WorkKind.SERVICES : WorkKind.LEDGER;
  }

  Route query(String name, Class<?> type, String description) {
    parameters.add(new QueryParameter(name, type, description));
    return this;
  }

  /** Takes the parameters of {@link ApiRequest#limit} and {@link ApiRequest#before}. */
  Route paged() {
    return query("limit", Long.class, "Entries on a page, 1 to 500; 50 by default")
        .query("before", Long.class, "Set by the path in `next`");
  }

  /** Takes the parameter of {@link ApiRequest#requestedWait}. */
  Route waits() {
    return query("wait_seconds", Long.class, "How long to wait for the end, 0 to 60");
  }

  /** Takes a record as JSON, or {@code byte[]} for a file. */
  Route body(Class<?> type) {
    body = type;
    return this;
  }

  /** For a handler that calls more than PostgreSQL, as those of writes and of the admin all do. */
  Route callsServices() {
    kind = WorkKind.SERVICES;
    return this;
  }

  /** For a handler that answers 201 when it makes something. */
  Route creates() {
    creates = true;
    return this;
  }

  Route answers(Class<?> type) {
    answer = type;
    return this;
  }

  <T> Endpoint handler(Class<T> type, Function<ApiRequest, T> handler) {
    return asyncHandler(type, handler.andThen(CompletableFuture::completedFuture));
  }

  <T> Endpoint asyncHandler(Class<T> type, Function<ApiRequest, CompletableFuture<T>> handler) {
    return rawHandler(type, request -> handler.apply(request).thenAccept(request::respond));
  }

  /** For a handler that responds by itself. */
  Endpoint rawHandler(Class<?> type, Function<ApiRequest, CompletableFuture<Void>> handler) {
    return new Endpoint(answers(type), handler);
  }

  List<String> parameterNames() {
    return parameters.stream().map(QueryParameter::name).toList();
  }

  /** The fields of its JSON body. */
  List<String> fields() {
    return body == null || !body.isRecord()
        ? List.of()
        : Stream.of(body.getRecordComponents()).map(Bodies::name).toList();
  }
}
