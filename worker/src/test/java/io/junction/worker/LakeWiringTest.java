package io.junction.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.junction.commit.storage.Storage;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.SettingsParser;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A store or catalog that refuses the worker stops its start, and the setting is named. */
class LakeWiringTest {
  private HttpServer server;
  private volatile int status;
  private volatile String body;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] bytes = body.getBytes(UTF_8);
          exchange.sendResponseHeaders(status, bytes.length);
          exchange.getResponseBody().write(bytes);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          401 | {}                                                                           | JUNCTION_UPSTREAM_TOKEN is missing or wrong
          404 | {"error": {"code": 404, "type": "NoSuchWarehouseException", "message": "?"}} | JUNCTION_UPSTREAM_WAREHOUSE is missing or wrong
          200 | {"defaults": {}, "overrides": {}, "endpoints": ["GET /v1/config"]}           | JUNCTION_UPSTREAM_URL names a catalog that Junction cannot use
          """)
  void aCatalogThatRefuses(int answer, String text, String message) {
    status = answer;
    body = text;

    assertThatThrownBy(
            () ->
                LakeWiring.upstream(
                    settings(Map.of("JUNCTION_UPSTREAM_URL", url())), new Storage("/unused", null)))
        .isInstanceOf(Settings.Invalid.class)
        .hasMessageContaining(message);
  }

  @Test
  void aStoreThatRefusesStopsTheStartAndOneThatIsAwayDoesNot() {
    Settings settings =
        settings(
            Map.of(
                "JUNCTION_WAREHOUSE", "s3://lake/w/",
                "JUNCTION_S3_ENDPOINT", url(),
                "JUNCTION_S3_REGION", "us-east-1",
                "JUNCTION_S3_ACCESS_KEY_ID", "id",
                "JUNCTION_S3_SECRET_ACCESS_KEY", "secret",
                "JUNCTION_UPSTREAM_URL", url()));
    status = 403;
    body = "<Error><Code>InvalidAccessKeyId</Code></Error>";
    assertThatThrownBy(() -> LakeWiring.storage(settings))
        .hasMessageContainingAll(
            "JUNCTION_WAREHOUSE", "InvalidAccessKeyId", "JUNCTION_S3_ACCESS_KEY_ID");

    status = 502;
    body = "Away";
    Storage storage = LakeWiring.storage(settings);
    assertThat(storage.warehouse()).isEqualTo("s3://lake/w");
    assertThatThrownBy(LakeWiring.upstream(settings, storage)::ping)
        .hasMessageContaining("not answering");
  }

  @ParameterizedTest
  @CsvSource({
    "JUNCTION_WAREHOUSE, s3://lake/w, JUNCTION_S3_REGION is not set",
    "JUNCTION_WAREHOUSE, s3:///w, JUNCTION_WAREHOUSE is not valid",
    "JUNCTION_S3_ENDPOINT, https://store.test/lake, without a bucket",
    "JUNCTION_S3_ACCESS_KEY_ID, id, JUNCTION_S3_SECRET_ACCESS_KEY is not set",
    "JUNCTION_UPSTREAM_URL, https://me:pw@catalog.test, without a user",
    "JUNCTION_UPSTREAM_ATOMIC, true, JUNCTION_UPSTREAM_URL is not set",
    "JUNCTION_UPSTREAM_TOKEN, t, JUNCTION_UPSTREAM_URL is not set",
    "JUNCTION_UPSTREAM_CLIENT_ID, c, JUNCTION_UPSTREAM_CLIENT_SECRET is not set"
  })
  void settingsThatDoNotFitTogether(String key, String value, String message) {
    assertThatThrownBy(() -> settings(Map.of(key, value))).hasMessageContaining(message);
  }

  private String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private static Settings settings(Map<String, String> more) {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "JUNCTION_POSTGRES_URL", "postgresql://u:p@127.0.0.1:1/unused",
                "JUNCTION_SPARK_URL", "sc://localhost:1",
                "JUNCTION_ENGINE_CLASSPATH_FILE", "pom.xml",
                "JUNCTION_ADMIN_TOKEN", "an-admin-token-that-nothing-uses",
                "JUNCTION_WAREHOUSE", "/unused"));
    all.putAll(more);
    return SettingsParser.parse(all);
  }
}
