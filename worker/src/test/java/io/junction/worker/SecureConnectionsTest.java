package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.TlsServerCredentials;
import io.junction.engine.spark.SparkClient;
import io.junction.worker.settings.SettingsParser;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real TLS handshakes, with the clients that a worker builds from its settings. */
class SecureConnectionsTest {
  @TempDir static Path directory;

  private static Identity server;
  private static Identity worker;
  private static HostedServices temporal;
  private static HostedServices spark;

  private final Map<String, String> given = new HashMap<>();

  @BeforeAll
  static void startServers() throws Exception {
    server = Identity.make(directory, "localhost");
    worker = Identity.make(directory, "worker.test");
    TlsServerCredentials.Builder tls =
        TlsServerCredentials.newBuilder()
            .keyManager(server.certificate().toFile(), server.key().toFile());
    spark = new HostedServices(tls.build());
    temporal =
        new HostedServices(
            tls.trustManager(worker.certificate().toFile())
                .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE)
                .build());
  }

  @AfterAll
  static void stopServers() {
    temporal.close();
    spark.close();
  }

  @BeforeEach
  void setEverythingRight() {
    temporal.missingAttributes.clear();
    set("ROLES", "api");
    set("POSTGRES_URL", "postgresql://never:used@127.0.0.1:1/d");
    set("ENGINE_CLASSPATH_FILE", server.certificate());
    set("WAREHOUSE", directory);
    set("ADMIN_TOKEN", "admin");
    set("FACE_URL", "http://127.0.0.1:1");
    set("TEMPORAL_ADDRESS", "127.0.0.1:" + temporal.port());
    set("TEMPORAL_NAMESPACE", "acme");
    set("TEMPORAL_TLS", true);
    set("TEMPORAL_SERVER_NAME", "localhost");
    set("TEMPORAL_CA_FILE", server.certificate());
    set("TEMPORAL_CERT_FILE", worker.certificate());
    set("TEMPORAL_KEY_FILE", worker.key());
    set("TEMPORAL_API_KEY", HostedServices.TOKEN);
    set("SPARK_URL", "sc://localhost:" + spark.port() + "/;use_ssl=true");
    set("SPARK_TOKEN", HostedServices.TOKEN);
    set("SPARK_CA_FILE", server.certificate());
  }

  @Test
  void aTemporalThatRefusesTheOperatorApiServesOnceItHasTheSearchAttributes() {
    temporal.missingAttributes.add("JunctionVerb");
    assertThatThrownBy(this::startTemporal)
        .hasMessageContainingAll("acme", "[JunctionVerb]", "Keyword");

    temporal.missingAttributes.clear();
    startTemporal();

    assertThat(temporal.namespacesNamed).containsExactly("acme");
  }

  @Test
  void temporalIsNotTrustedWithoutItsAuthorityOrUnderAnotherName() {
    set("TEMPORAL_SERVER_NAME", "elsewhere.test");
    assertThatThrownBy(this::startTemporal).hasStackTraceContaining("elsewhere.test");

    set("TEMPORAL_SERVER_NAME", "localhost");
    set("TEMPORAL_CA_FILE", worker.certificate());
    assertThatThrownBy(this::startTemporal).hasStackTraceContaining("SSLHandshakeException");
  }

  @Test
  void temporalRefusesAWorkerWithoutItsKeyOrItsCertificate() {
    set("TEMPORAL_API_KEY", "wrong");
    assertThatThrownBy(this::startTemporal).hasMessageContaining("UNAUTHENTICATED");

    set("TEMPORAL_CERT_FILE", "");
    set("TEMPORAL_KEY_FILE", "");
    assertThatThrownBy(this::startTemporal).hasMessageNotContaining("UNAUTHENTICATED");
  }

  @Test
  void sparkIsReachedOnlyWithItsAuthorityItsNameAndItsToken() {
    assertThat(pingSpark()).isEqualTo("4.1.0");

    set("SPARK_TOKEN", "wrong");
    assertThatThrownBy(this::pingSpark).hasMessageContaining("UNAUTHENTICATED");

    set("SPARK_CA_FILE", "");
    assertThatThrownBy(this::pingSpark).hasStackTraceContaining("SSLHandshakeException");

    set("SPARK_CA_FILE", server.certificate());
    set("SPARK_URL", "sc://127.0.0.1:" + spark.port() + "/;use_ssl=true");
    assertThatThrownBy(this::pingSpark).hasStackTraceContaining("SSLHandshakeException");
  }

  @Test
  void filesAndUrlsThatCannotBeUsedAreNamedWithoutTheirSecrets() throws IOException {
    set("SPARK_TOKEN", "");
    set("SPARK_URL", "sc://localhost:1/;use_ssl=true;token=hunter2=x");
    assertThatThrownBy(this::pingSpark)
        .hasMessageStartingWith("JUNCTION_SPARK_URL")
        .hasMessageNotContaining("hunter2");

    set(
        "TEMPORAL_KEY_FILE",
        Files.writeString(
            directory.resolve("cut.key"), Files.readString(worker.key()).substring(0, 60)));
    assertThatThrownBy(this::startTemporal).hasMessageStartingWith("JUNCTION_TEMPORAL_KEY_FILE");

    set("TEMPORAL_CA_FILE", server.key());
    set("TEMPORAL_KEY_FILE", worker.certificate());
    assertThatThrownBy(this::startTemporal)
        .hasMessageContainingAll(
            "JUNCTION_TEMPORAL_CA_FILE is not valid", "JUNCTION_TEMPORAL_KEY_FILE is not valid");
  }

  @Test
  void pemFilesMayHaveAByteOrderMark() throws IOException {
    for (String name : List.of("TEMPORAL_CA", "TEMPORAL_CERT", "TEMPORAL_KEY", "SPARK_CA")) {
      String pem = Files.readString(Path.of(given.get("JUNCTION_" + name + "_FILE")));
      set(name + "_FILE", Files.writeString(directory.resolve(name), pem, StandardCharsets.UTF_16));
    }

    startTemporal();
    assertThat(pingSpark()).isEqualTo("4.1.0");
  }

  private void startTemporal() {
    TemporalHost host = new TemporalHost(SettingsParser.parse(given), new SimpleMeterRegistry());
    try {
      host.start();
      host.ping();
    } finally {
      host.close();
    }
  }

  private String pingSpark() {
    try (SparkClient bridge = StatementWiring.spark(SettingsParser.parse(given), "4.1.2")) {
      return bridge.ping();
    }
  }

  private void set(String name, Object value) {
    given.put("JUNCTION_" + name, value.toString());
  }
}
