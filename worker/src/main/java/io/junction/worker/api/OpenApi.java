package io.junction.worker.api;

import static io.junction.worker.api.Route.Group.ADMIN;
import static io.junction.worker.api.Route.Group.PROBES;
import static io.junction.worker.api.Route.Group.WRITES;

import io.junction.contract.Problem;
import io.junction.contract.ResultFormat;
import io.junction.contract.RowPage;
import io.junction.contract.Statement;
import io.junction.service.download.Download;
import io.junction.worker.Health;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.PathItem;
import io.swagger.v3.oas.models.Paths;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.parameters.RequestBody;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes the API's routes in OpenAPI 3.1. The face follows Iceberg's own document. */
final class OpenApi {
  private static final String JSON = "application/json";
  private static final Pattern PATH_PARAMETER = Pattern.compile("(?<=\\{)\\w+");
  private static final Map<String, Class<?>> PATH_TYPES =
      Map.of("id", UUID.class, "page", Long.class, "number", Long.class);

  private final RecordSchemas schemas = new RecordSchemas();

  private OpenApi() {}

  static String document(List<Route> routes) {
    OpenApi api = new OpenApi();
    Paths paths = new Paths();
    for (Route route : routes) {
      paths
          .computeIfAbsent(route.path, first -> new PathItem())
          .operation(PathItem.HttpMethod.valueOf(route.method), api.operation(route));
    }
    String about =
        "Exactly-once, accountable SQL writes to Apache Iceberg tables. An unknown parameter or field is refused.";
    SecurityScheme token =
        new SecurityScheme()
            .type(SecurityScheme.Type.HTTP)
            .scheme("bearer")
            .description("The admin's token, a workspace's token, or a JWT.");
    return Json31.pretty(
        new OpenAPI()
            .openapi("3.1.0")
            .info(new Info().title("Junction").version("1").description(about))
            .addServersItem(new Server().url("/"))
            .addSecurityItem(new SecurityRequirement().addList("token"))
            .paths(paths)
            .components(api.schemas.components().addSecuritySchemes("token", token)));
  }

  private Operation operation(Route route) {
    Operation operation =
        new Operation()
            .operationId(route.id)
            .summary(route.summary)
            .addTagsItem(route.group.name().toLowerCase(Locale.ROOT))
            .responses(responses(route));
    for (String name :
        PATH_PARAMETER.matcher(route.path).results().map(MatchResult::group).toList()) {
      add(operation, "path", name, PATH_TYPES.getOrDefault(name, String.class)).required(true);
    }
    for (Route.QueryParameter query : route.parameters) {
      add(operation, "query", query.name(), query.type()).description(query.description());
    }
    if (route.group == PROBES) {
      operation.security(List.of());
    } else if (route.group != ADMIN) {
      add(operation, "header", "Junction-User", String.class)
          .description("The user to act as, percent-encoded. The token needs act_as_users.");
      add(operation, "header", "Junction-Workspace", String.class)
          .description("Refuses the request if its token belongs to another workspace.");
    }
    if (route.group == WRITES) {
      add(operation, "header", "Idempotency-Key", String.class)
          .description("One for each statement. A request that is sent again with it runs once.");
    }
    Class<?> body = route.body;
    if (body == byte[].class) {
      Content file = new Content().addMediaType("application/octet-stream", new MediaType());
      operation.requestBody(new RequestBody().required(true).content(file));
    } else if (body != null) {
      boolean required = Stream.of(body.getRecordComponents()).anyMatch(Bodies::isRequired);
      operation.requestBody(new RequestBody().required(required).content(content(JSON, body)));
    }
    return operation;
  }

  private ApiResponses responses(Route route) {
    ApiResponses responses = new ApiResponses();
    Content answer =
        route.answer == Download.class
            ? files()
            : content(route.answer == String.class ? "text/plain" : JSON, route.answer);
    String ok = route.answer == Statement.class ? "It has ended, also if it failed" : "The answer";
    add(responses, "200", ok, answer);
    if (route.answer == Statement.class) {
      add(responses, "202", "It is running", answer);
    } else if (route.answer == Health.Readiness.class) {
      add(responses, "503", "Not ready", answer);
    } else if (route.answer == RowPage.class) {
      answer.putAll(content("application/x-ndjson", String.class));
    } else if (route.creates) {
      add(responses, "201", "It was created", answer);
    }
    Content problem = content("application/problem+json", Problem.class);
    add(responses, "default", "A refusal or a failure", problem);
    return responses;
  }

  private static Content files() {
    Content files = new Content();
    for (ResultFormat format : ResultFormat.values()) {
      files.addMediaType(format.mediaType(), new MediaType());
    }
    return files;
  }

  private Parameter add(Operation operation, String in, String name, Class<?> type) {
    Parameter parameter = new Parameter().in(in).name(name).schema(schemas.of(type));
    operation.addParametersItem(parameter);
    return parameter;
  }

  private static void add(ApiResponses responses, String status, String meaning, Content content) {
    responses.addApiResponse(status, new ApiResponse().description(meaning).content(content));
  }

  private Content content(String mediaType, Class<?> type) {
    return new Content().addMediaType(mediaType, new MediaType().schema(schemas.of(type)));
  }
}
