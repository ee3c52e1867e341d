package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.junction.worker.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The SQL port as a part of a worker, with real tokens. */
class SqlRoleTest {
  @TempDir static Path directory;
  private static TestWorkers workers;
  private static Identity identity;

  @BeforeAll
  static void start() throws Exception {
    workers = new TestWorkers(directory);
    identity = Identity.make(directory, "localhost");
  }

  @AfterAll
  static void stop() throws IOException {
    workers.close();
  }

  @Test
  void onlyTheRoleOpensThePort() {
    assertThat(workers.face.sqlPort()).isNull();
    assertThat(workers.api.sqlPort()).isNotNull();
  }

  @Test
  void aWorkspacesTokenSignsInAndNoOtherDoes() throws Exception {
    String token = workers.newOwner("signing");

    // No principal can have this name, so it is ignored.
    signIn(plain(), " anyone\n", token).close();
    for (String wrong : List.of(token + "0", TestWorkers.ADMIN)) {
      assertThatThrownBy(() -> signIn(plain(), "ana", wrong))
          .hasMessageContaining("The token is not known");
    }
    workers.execute("UPDATE junction.tokens SET act_as_users = true");
    assertThatThrownBy(() -> signIn(plain(), " anyone\n", token)).hasMessageContaining("principal");
  }

  @Test
  void aWorkerWithOnlyThisRoleServesTlsAndStops() throws Exception {
    String token = workers.newOwner("secure");
    Settings settings = settings(identity.key());
    Server server = Server.start(settings);
    try {
      assertThat(TestWorkers.get(server, "/health").statusCode()).isEqualTo(200);
      assertThatThrownBy(
              () -> signIn(new TSocket("127.0.0.1", settings.sql.port, 20_000), "a", token))
          .isInstanceOf(TTransportException.class);

      TTransport transport = signIn(secure(settings.sql.port), "ana", token);
      TCLIService.Client client = new TCLIService.Client(new TBinaryProtocol(transport));
      TOpenSessionResp opened =
          client.OpenSession(new TOpenSessionReq(TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10));
      assertThat(opened.getStatus().getStatusCode()).isEqualTo(TStatusCode.SUCCESS_STATUS);
      TExecuteStatementReq tooLong =
          new TExecuteStatementReq(opened.getSessionHandle(), "x".repeat(6 << 20));
      assertThatThrownBy(() -> client.ExecuteStatement(tooLong)).hasMessageContaining("over 5 MiB");
      assertThat(TestWorkers.get(server, "/metrics").body()).contains("junction_sql_connections 1");

      transport.close();
      await()
          .until(
              () ->
                  TestWorkers.get(server, "/metrics")
                      .body()
                      .contains("junction_sql_connections 0"));
    } finally {
      server.drain();
    }
    assertThatThrownBy(() -> secure(settings.sql.port)).isInstanceOf(ConnectException.class);
  }

  @Test
  void aKeyOfAnotherCertificateIsNamed() throws Exception {
    Settings settings = settings(Identity.make(directory, "other").key());

    assertThatThrownBy(() -> settings.sql.config(settings.host))
        .isInstanceOf(Settings.Invalid.class)
        .hasMessageStartingWith("JUNCTION_SQL_KEY_FILE is not valid");
  }

  private static Settings settings(Path key) throws IOException {
    Map<String, String> given =
        new HashMap<>(workers.statementSettings("../sql-parser/target/engine.classpath"));
    given.remove("JUNCTION_ADMIN_TOKEN");
    given.put("JUNCTION_SQL_CERT_FILE", identity.certificate().toString());
    given.put("JUNCTION_SQL_KEY_FILE", key.toString());
    return workers.settings("sql", given);
  }

  private static TSocket plain() throws TTransportException {
    return new TSocket("127.0.0.1", workers.api.sqlPort().port(), 20_000);
  }

  private static TSocket secure(int port) throws Exception {
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    try (InputStream pem = Files.newInputStream(identity.certificate())) {
      trusted.setCertificateEntry(
          "port", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    TSocket socket = new TSocket(tls.getSocketFactory().createSocket("127.0.0.1", port));
    socket.setTimeout(20_000);
    return socket;
  }

  private static TTransport signIn(TSocket socket, String user, String token) throws Exception {
    CallbackHandler answers =
        questions -> {
          ((NameCallback) questions[0]).setName(user);
          ((PasswordCallback) questions[1]).setPassword(token.toCharArray());
        };
    TTransport transport =
        new TSaslClientTransport("PLAIN", null, null, null, Map.of(), answers, socket);
    transport.open();
    return transport;
  }
}
