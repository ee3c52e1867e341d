package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.InsecureServerCredentials;
import io.junction.worker.settings.Settings;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Workers of single roles, on real PostgreSQL and without a statement to run. */
class ServerTest {
  @TempDir static Path warehouse;

  private static EmbeddedPostgres postgres;
  private static HostedServices temporal;
  private static HostedServices spark;
  private static Server face;
  private static Server api;

  @BeforeAll
  static void startWorkers() throws IOException {
    postgres = EmbeddedPostgres.builder().setServerConfig("listen_addresses", "127.0.0.1").start();
    temporal = new HostedServices(InsecureServerCredentials.create());
    spark = new HostedServices(InsecureServerCredentials.create());
    face = Server.start(settings("face", Map.of()));
    face.connect();
    api =
        Server.start(
            settings(
                "api",
                Map.of(
                    "JUNCTION_ADMIN_TOKEN", "admin",
                    "JUNCTION_FACE_URL", "http://127.0.0.1:1",
                    "JUNCTION_ENGINE_CLASSPATH_FILE", "../sql-parser/target/engine.classpath",
                    "JUNCTION_TEMPORAL_ADDRESS", "127.0.0.1:" + temporal.port(),
                    "JUNCTION_SPARK_URL", "sc://localhost:" + spark.port(),
                    "JUNCTION_SPARK_TOKEN", "wrong")));
  }

  @AfterAll
  static void stopWorkers() throws IOException {
    api.drain();
    face.drain();
    temporal.close();
    spark.close();
    postgres.close();
  }

  @Test
  void eachRoleIsReadyByItsOwnDependencies() throws Exception {
    assertThat(get(face, "/ready").body()).isEqualTo("{\"ready\":true,\"failing\":[]}");
    assertThat(get(face, "/v1/statements").statusCode()).isEqualTo(404);

    HttpResponse<String> refused = get(api, "/ready");
    assertThat(refused.statusCode()).isEqualTo(503);
    assertThat(refused.body()).isEqualTo("{\"ready\":false,\"failing\":[\"temporal\",\"spark\"]}");
  }

  private static HttpResponse<String> get(Server server, String path) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.api().port() + path))
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }

  private static Settings settings(String role, Map<String, String> more) throws IOException {
    Map<String, String> given = new HashMap<>(more);
    given.put("JUNCTION_ROLES", role);
    given.put(
        "JUNCTION_POSTGRES_URL",
        "postgresql://postgres:unused@127.0.0.1:" + postgres.getPort() + "/postgres");
    given.put("JUNCTION_WAREHOUSE", warehouse.toString());
    try (ServerSocket one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      given.put("JUNCTION_API_PORT", Integer.toString(one.getLocalPort()));
      given.put("JUNCTION_FACE_PORT", Integer.toString(other.getLocalPort()));
    }
    return new Settings(given);
  }
}
