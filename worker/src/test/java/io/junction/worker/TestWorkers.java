package io.junction.worker;

import io.grpc.InsecureServerCredentials;
import io.junction.contract.Json;
import io.junction.contract.Tenancy;
import io.junction.postgres.TestPostgres;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.SettingsParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;

/** Two workers in this JVM, on real PostgreSQL. Their Temporal and Spark refuse every call. */
final class TestWorkers implements AutoCloseable {
  static final String ADMIN = "admin";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** It has only the face, and none of the settings that the other roles need. */
  final Server face;

  /** It has the other roles. */
  final Server api;

  private final TestPostgres postgres = new TestPostgres();
  private final HostedServices services = new HostedServices(InsecureServerCredentials.create());
  private final Path warehouse;

  TestWorkers(Path warehouse) throws IOException {
    this.warehouse = warehouse;
    face = Server.start(settings("face", Map.of()));
    face.connect();
    api =
        Server.start(
            settings(
                "api,workflows,sql", statementSettings("../sql-parser/target/engine.classpath")));
  }

  /** Creates a workspace, and returns a token of its owner ana. */
  String newOwner(String workspace) {
    send(api, ADMIN, "POST", "/v1/workspaces", "{\"name\": \"" + workspace + "\"}");
    String made =
        send(
                api,
                ADMIN,
                "POST",
                "/v1/workspaces/" + workspace + "/tokens",
                "{\"principal\": \"ana\", \"role\": \"owner\"}")
            .body();
    return Json.read(made, Tenancy.TokenInfo.class).token();
  }

  Connection connect() throws SQLException {
    return postgres.connectAsAdmin();
  }

  void execute(String sql) {
    Jdbi.create(this::connect).useHandle(h -> h.execute(sql));
  }

  int waitingForLocks() {
    return Jdbi.create(this::connect)
        .withHandle(
            h ->
                h.select("SELECT count(*) FROM pg_locks WHERE NOT granted")
                    .mapTo(Integer.class)
                    .one());
  }

  static HttpResponse<String> get(Server server, String path) {
    return send(server, "", "GET", path, "");
  }

  static HttpResponse<String> send(
      Server server, String token, String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.api().port() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  /** What the roles api and workflows need. */
  Map<String, String> statementSettings(String classPathFile) {
    return Map.of(
        "JUNCTION_ADMIN_TOKEN", ADMIN,
        "JUNCTION_FACE_URL", "http://127.0.0.1:" + services.port(),
        "JUNCTION_ENGINE_CLASSPATH_FILE", classPathFile,
        "JUNCTION_TEMPORAL_ADDRESS", "127.0.0.1:" + services.port(),
        "JUNCTION_SPARK_URL", "sc://localhost:" + services.port());
  }

  Settings settings(String roles, Map<String, String> more) throws IOException {
    Map<String, String> given = new HashMap<>(more);
    given.put("JUNCTION_ROLES", roles);
    given.put("JUNCTION_POSTGRES_URL", postgres.url());
    given.put("JUNCTION_WAREHOUSE", warehouse.toString());
    try (ServerSocket one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket third = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      given.put("JUNCTION_API_PORT", Integer.toString(one.getLocalPort()));
      given.put("JUNCTION_FACE_PORT", Integer.toString(other.getLocalPort()));
      given.put("JUNCTION_SQL_PORT", Integer.toString(third.getLocalPort()));
    }
    return SettingsParser.parse(given);
  }

  @Override
  public void close() throws IOException {
    api.drain();
    face.drain();
    services.close();
    postgres.close();
  }
}
