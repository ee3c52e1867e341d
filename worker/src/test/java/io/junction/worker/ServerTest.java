package io.junction.worker;

import static io.junction.worker.TestWorkers.ADMIN;
import static io.junction.worker.TestWorkers.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.junction.contract.Json;
import io.junction.worker.settings.Settings;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a worker says of itself: its readiness, its metrics and its OpenAPI document. */
class ServerTest {
  private static final Set<String> NOT_OF_THE_API =
      Set.of("GET /", "GET /console/{file}", "BEFORE *", "AFTER *");

  private static TestWorkers workers;
  private static ObjectNode document;
  private static String owner;

  private record Operation(String method, String path, JsonNode spec) {
    HttpResponse<String> send(String token, String query, String body) {
      String filled =
          path.replace("{id}", new UUID(0, 0).toString())
              .replace("{name}", "acme")
              .replaceAll("\\{\\w+}", "1");
      return TestWorkers.send(workers.api, token, method, filled + query, body);
    }

    String token() {
      return spec.at("/tags/0").asText().equals("admin") || toString().equals("POST /v1/workspaces")
          ? ADMIN
          : owner;
    }

    @Override
    public String toString() {
      return method + " " + path;
    }
  }

  @BeforeAll
  static void startWorkers(@TempDir Path warehouse) throws IOException {
    workers = new TestWorkers(warehouse);
    document = Json.read(get(workers.api, "/openapi.json").body(), ObjectNode.class);
    answer("createWorkspace", ADMIN, "{\"name\": \"acme\"}");
    owner =
        answer("createToken", ADMIN, "{\"principal\": \"ana\", \"role\": \"owner\"}")
            .get("token")
            .asText();
  }

  @AfterAll
  static void stopWorkers() throws IOException {
    workers.close();
  }

  @Test
  void theDocumentListsOnlyValuesThatTheServerSends() {
    assertThat(document.toString()).contains("\"no_op\"").doesNotContain("unrecognized");
  }

  @Test
  void eachWorkerIsReadyByItsOwnDependencies() {
    assertThat(get(workers.face, "/ready").body()).isEqualTo("{\"ready\":true,\"failing\":[]}");
    assertThat(get(workers.face, "/v1/statements").statusCode()).isEqualTo(404);

    HttpResponse<String> refused = get(workers.api, "/ready");
    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(refused.body()).isEqualTo("{\"ready\":false,\"failing\":[\"temporal\",\"spark\"]}");
  }

  @Test
  void aSettingThatFailsInsideTheInjectorKeepsItsOwnMessage() throws IOException {
    Settings settings = workers.settings("workflows", workers.statementSettings("pom.xml"));

    assertThatThrownBy(() -> Server.start(settings))
        .isInstanceOf(Settings.Invalid.class)
        .hasMessageStartingWith("JUNCTION_ENGINE_CLASSPATH_FILE does not lead to Spark's parser");
  }

  @Test
  void everySeriesThatTheAlertsOrTheManualNameIsThereFromTheStart() throws IOException {
    String metrics = get(workers.api, "/metrics").body();
    String text =
        Files.readString(Path.of("../deploy/alerts.yml"))
            + Files.readString(Path.of("../docs/operating.md"));

    List<MatchResult> series =
        Pattern.compile("(junction_\\w+)(?:\\{(\\w+)=~?\"([^\"]+)\"})?")
            .matcher(text)
            .results()
            .toList();

    assertThat(series).hasSizeGreaterThan(12);
    for (MatchResult one : series) {
      assertThat(metrics).containsPattern("(?m)^(# TYPE )?" + one.group(1) + "[ {]");
      for (String value : one.group(2) == null ? new String[0] : one.group(3).split("\\|", -1)) {
        assertThat(metrics).contains("%s{%s=\"%s\"".formatted(one.group(1), one.group(2), value));
      }
    }
    assertThat(metrics).doesNotContain("acme", "NaN");
  }

  @Test
  void theDocumentHasExactlyTheRoutesOfTheServer() {
    assertThat(operations().map(Operation::toString))
        .as("the declared routes")
        .containsExactlyInAnyOrderElementsOf(
            workers.api.api().unsafe.internalRouter.allHttpHandlers().stream()
                .map(route -> route.endpoint.method.name() + " " + route.endpoint.path)
                .filter(route -> !NOT_OF_THE_API.contains(route))
                .toList());
    assertThat(operations())
        .allSatisfy(
            route ->
                assertThat(route.send("", "", "").statusCode() == 401)
                    .as("%s", route)
                    .isEqualTo(!route.spec().has("security")));
  }

  /** A route refuses an unknown field or parameter by listing those that it knows. */
  @Test
  void theDocumentHasTheFieldsAndParametersThatTheRoutesTake() {
    for (Operation route : operations().toList()) {
      String body = route.spec().at("/requestBody/content/application~1json/schema/$ref").asText();
      if (!body.isEmpty()) {
        Set<String> fields = new TreeSet<>();
        document.at(body.substring(1) + "/properties").fieldNames().forEachRemaining(fields::add);
        assertThat(route.send(route.token(), "", "{\"unknown\": 1}").body())
            .as("%s", route)
            .contains("The fields are " + fields);
      } else if (!route.spec().has("requestBody") && !route.spec().has("security")) {
        assertThat(route.send(route.token(), "", "{\"dry_run\": true}").body())
            .as("%s", route)
            .contains("takes no body");
      }
      List<String> parameters =
          route
              .spec()
              .path("parameters")
              .valueStream()
              .filter(p -> p.get("in").asText().equals("query"))
              .map(p -> p.get("name").asText())
              .toList();
      assertThat(route.send(route.token(), "?unknown=1", "").body())
          .as("%s", route)
          .contains(
              "\"status\":400",
              parameters.isEmpty() ? "This route takes none" : "The parameters are " + parameters);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      POST   | /v1/statements?dry_run=true                | goes in the JSON body
      POST   | /v1/statements?dry_run                     | goes in the JSON body
      POST   | /v1/statements?key=k                       | header Idempotency-Key
      DELETE | /v1/grants?principal=bo                    | goes in the JSON body
      GET    | /v1/statements?tabel=x                     | The parameters are [table,
      GET    | /v1/statements?table=a&table=b             | given twice
      GET    | /v1/statements?table=a&t%61ble=a           | given twice
      GET    | /v1/statements?=x                          | Unknown parameter
      GET    | /v1/statements?principal=%FF               | not percent-encoded UTF-8
      GET    | /v1/statements?principal=%C3               | not percent-encoded UTF-8
      GET    | /v1/statements?limit=ten                   | whole number
      POST   | /v1/tables/t/rows?dry_run=                 | not empty
      POST   | /v1/tables/t/rows?dry_run                  | not empty
      """)
  void aParameterIsNeverPassedOver(String method, String path, String advice) {
    assertThat(TestWorkers.send(workers.api, owner, method, path, "").body())
        .contains("invalid-request", advice);
  }

  @Test
  void anEmptyFilterIsNoneAndAHeaderHasOneValue() {
    assertThat(
            TestWorkers.send(
                    workers.api, owner, "GET", "/v1/statements?table=&principal=%C3%A9&", "")
                .statusCode())
        .isEqualTo(200);
    assertThat(
            TestWorkers.send(
                    workers.api,
                    owner,
                    "POST",
                    "/v1/statements",
                    "{}",
                    "Idempotency-Key",
                    "a",
                    "Idempotency-Key",
                    "b")
                .body())
        .contains("Idempotency-Key has two values");
  }

  @Test
  void aPagePastTheEndSaysSo() {
    String id = answer("submit", owner, "{\"sql\": \"SHOW CATALOGS\"}").get("id").asText();

    assertThat(
            TestWorkers.send(workers.api, owner, "GET", "/v1/statements/" + id + "/pages/1", "")
                .body())
        .contains("not-found", "past the end", "the last is 0")
        .doesNotContain("expire");
  }

  @Test
  void metricsExplainThemselvesAndCountQueriesAndErrors() {
    String queries = "junction_queries_total{state=\"succeeded\"}";
    String errors = "junction_http_errors_total{server=\"api\",status=\"401\"}";
    double queriesBefore = metric(queries);
    double errorsBefore = metric(errors);

    answer("submit", owner, "{\"sql\": \"SHOW CATALOGS\"}");
    get(workers.api, "/v1/viewer");

    await().until(() -> metric(queries) == queriesBefore + 1);
    assertThat(metric(errors)).isEqualTo(errorsBefore + 1);
    assertThat(
            get(workers.api, "/metrics").body().lines().filter(line -> line.startsWith("# HELP")))
        .hasSizeGreaterThan(12)
        .allMatch(line -> line.matches("# HELP \\S+ \\S.*"));
  }

  private static double metric(String series) {
    return get(workers.api, "/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .sum();
  }

  @Test
  void realAnswersFitTheirSchemas() {
    assertThat(
            answer("submit", owner, "{\"sql\": \"SHOW CATALOGS\"}").at("/result/rows/0/0").asText())
        .isEqualTo("main");
    answer("submit", owner, "{\"sql\": \"SELEC\"}");
    answer("createCatalog", owner, "{\"name\": \"other\"}");
    answer("changeWorkspace", owner, "{\"max_affected_rows\": 5}");
    answer("grant", owner, "{\"principal\": \"bo\", \"role\": \"reader\", \"on\": \"*\"}");
    answer("getAuditor", ADMIN, "");
    for (String id :
        List.of(
            "getViewer",
            "getOverview",
            "getOwnWorkspace",
            "listStatements",
            "listTokens",
            "listGrants",
            "listAccessEvents",
            "health",
            "ready")) {
      assertThat(answer(id, owner, "").has("code")).as(id).isFalse();
    }
  }

  /** The route's answer, which must fit the schema for its status and have no further field. */
  private static JsonNode answer(String id, String token, String body) {
    Operation route =
        operations()
            .filter(each -> each.spec().get("operationId").asText().equals(id))
            .findFirst()
            .orElseThrow();
    HttpResponse<String> response = route.send(token, "", body);
    JsonNode responses = route.spec().get("responses");
    String status = String.valueOf(response.statusCode());
    String type =
        response.headers().firstValue("Content-Type").orElseThrow().replaceFirst(";.*", "");
    ObjectNode schema =
        responses
            .get(responses.has(status) ? status : "default")
            .path("content")
            .required(type)
            .get("schema")
            .deepCopy();
    schema.set("components", document.get("components").deepCopy());
    schema
        .at("/components/schemas")
        .forEach(named -> ((ObjectNode) named).put("additionalProperties", false));
    JsonNode answer = Json.read(response.body(), JsonNode.class);
    assertThat(
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
                .getSchema(schema)
                .validate(answer))
        .as(id)
        .isEmpty();
    return answer;
  }

  private static Stream<Operation> operations() {
    return document
        .get("paths")
        .propertyStream()
        .flatMap(
            path ->
                path.getValue()
                    .propertyStream()
                    .map(
                        method ->
                            new Operation(
                                method.getKey().toUpperCase(Locale.ROOT),
                                path.getKey(),
                                method.getValue())));
  }
}
