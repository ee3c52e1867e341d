package io.junction.worker.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.contract.Problem;
import io.junction.contract.RowPage;
import io.junction.contract.Statement;
import io.junction.worker.Health;
import io.junction.worker.api.RouteList.Route;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Writes the OpenAPI 3.1 document of the HTTP API. The face follows Iceberg's own. */
final class OpenApi {
  private static final String JSON = "application/json";
  private static final Pattern PATH_PARAMETER = Pattern.compile("\\{(\\w+)}");
  private static final String FRAME =
      """
      {"openapi": "3.1.0",
       "info": {"title": "Junction", "version": "1",
         "description": "Exactly-once, accountable SQL writes to Apache Iceberg tables. An unknown parameter or field is refused."},
       "servers": [{"url": "/"}],
       "security": [{"token": []}],
       "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer",
         "description": "The admin's token, a workspace's token, or a JWT."}}}}
      """;

  /** The routes that answer 201 when they make something. */
  private static final Set<String> CREATING =
      Set.of("createWorkspace", "createToken", "createCatalog");

  private final ObjectNode document = Json.read(FRAME, ObjectNode.class);
  private final JsonSchemas schemas = new JsonSchemas();

  private OpenApi() {}

  static String document() {
    OpenApi api = new OpenApi();
    RouteList.WRITES.forEach(
        route ->
            api.parameter(
                    api.ofWorkspace("writes", route), "header", "Idempotency-Key", String.class)
                .put(
                    "description",
                    "One for each statement. A request that is sent again with it runs once."));
    RouteList.STATEMENTS.forEach(route -> api.ofWorkspace("statements", route));
    RouteList.TABLES.forEach(route -> api.ofWorkspace("tables", route));
    RouteList.ACCESS.forEach(route -> api.ofWorkspace("access", route));
    RouteList.UPKEEP.forEach(route -> api.operation("admin", route));
    RouteList.PROBES.forEach(route -> api.operation("probes", route).putArray("security"));
    api.document.withObjectProperty("components").set("schemas", api.schemas.named());
    return api.document.toPrettyString();
  }

  private ObjectNode ofWorkspace(String tag, Route route) {
    ObjectNode operation = operation(tag, route);
    parameter(operation, "header", "Junction-User", String.class)
        .put("description", "The user to act as, percent-encoded. The token needs act_as_users.");
    parameter(operation, "header", "Junction-Workspace", String.class)
        .put("description", "Refuses the request if its token belongs to another workspace.");
    return operation;
  }

  private ObjectNode operation(String tag, Route route) {
    ObjectNode operation =
        document
            .withObjectProperty("paths")
            .withObjectProperty(route.path())
            .putObject(route.method().toLowerCase(Locale.ROOT))
            .put("operationId", route.id())
            .put("summary", route.summary());
    operation.putArray("tags").add(tag);
    PATH_PARAMETER
        .matcher(route.path())
        .results()
        .map(found -> found.group(1))
        .forEach(
            name -> parameter(operation, "path", name, typeInPath(name)).put("required", true));
    route
        .queries()
        .forEach(
            query ->
                parameter(operation, "query", query.name(), query.type())
                    .put("description", query.meaning()));
    Class<?> body = route.body();
    if (body == byte[].class) {
      operation
          .putObject("requestBody")
          .put("required", true)
          .putObject("content")
          .putObject("application/octet-stream");
    } else if (body != null) {
      ObjectNode request = operation.putObject("requestBody");
      content(request, JSON, body);
      request.put("required", schemas.requiresAField(body));
    }
    responses(operation.putObject("responses"), route);
    return operation;
  }

  private void responses(ObjectNode responses, Route route) {
    Class<?> answer = route.answer();
    ObjectNode usual =
        response(
            responses,
            "200",
            answer == Statement.class ? "It has ended, also if it failed" : "The answer");
    content(usual, answer == String.class ? "text/plain" : JSON, answer);
    if (answer == Statement.class) {
      content(response(responses, "202", "It is running"), JSON, answer);
    } else if (answer == Health.Readiness.class) {
      content(response(responses, "503", "Not ready"), JSON, answer);
    } else if (answer == RowPage.class) {
      content(usual, "application/x-ndjson", String.class);
    } else if (CREATING.contains(route.id())) {
      content(response(responses, "201", "It was created"), JSON, answer);
    }
    content(
        response(responses, "default", "A refusal or a failure"),
        "application/problem+json",
        Problem.class);
  }

  private ObjectNode parameter(ObjectNode operation, String in, String name, Class<?> type) {
    return operation
        .withArrayProperty("parameters")
        .addObject()
        .put("name", name)
        .put("in", in)
        .set("schema", schemas.of(type));
  }

  private void content(ObjectNode owner, String mediaType, Class<?> type) {
    owner.withObjectProperty("content").putObject(mediaType).set("schema", schemas.of(type));
  }

  private static ObjectNode response(ObjectNode responses, String status, String meaning) {
    return responses.putObject(status).put("description", meaning);
  }

  private static Class<?> typeInPath(String name) {
    return switch (name) {
      case "id" -> UUID.class;
      case "page", "number" -> Long.class;
      default -> String.class;
    };
  }
}
