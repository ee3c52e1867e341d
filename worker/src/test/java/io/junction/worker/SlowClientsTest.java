package io.junction.worker;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.javalin.Javalin;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that wait, or send or read slowly, cost no thread and stay within their share. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SlowClientsTest {
  /** The default share, which is more than a server has threads. */
  private static final int SHARE = 500;

  private static final String ONE_BYTE_OF_TWO = "Content-Length: 2\r\n\r\n{";
  private static final String COMMIT = "/v1/main/namespaces/default/tables/t";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static TestWorkers workers;
  private static String neighbour;

  private final String workspace = "w" + UUID.randomUUID().toString().substring(0, 8);
  private final List<Socket> sockets = new ArrayList<>();
  private String token;

  @BeforeAll
  static void startWorkers(@TempDir Path warehouse) throws IOException {
    workers = new TestWorkers(warehouse);
    neighbour = workers.newOwner("neighbour");
  }

  @AfterAll
  static void stopWorkers() throws IOException {
    workers.close();
  }

  @BeforeEach
  void createWorkspace() {
    token = workers.newOwner(workspace);
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    sockets.clear();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/v1/statements", "/v1/tables/t/rows"})
  void slowBodiesUseUpOnlyTheirOwnShareAndGiveItBack(String path) throws IOException {
    open(SHARE + 1, api(), head("POST " + path, token) + ONE_BYTE_OF_TWO);

    assertThat(statusLine(firstAnswered())).contains("429");
    assertOthersAreServed();
    HttpResponse<String> refused = viewer(token);
    assertThat(refused.body()).contains("busy", SHARE + " requests open");
    assertThat(refused.headers().firstValue("Retry-After")).isPresent();

    hangUp();
    await().atMost(PATIENCE).until(() -> viewer(token).statusCode() == 200);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                api().jettyServer().server().getConnectors()[0].getConnectedEndPoints().size()
                    < 10);
    open(SHARE - 1, api(), head("POST " + path, token) + ONE_BYTE_OF_TWO);
    assertOthersAreServed();
    assertThat(answered()).isEmpty();
  }

  @Test
  void aBodyThatArrivesLateIsServed() throws IOException {
    String body = "{\"sql\": \"SHOW CATALOGS\"}";
    open(
        1,
        api(),
        head("POST /v1/statements", token) + "Content-Length: " + body.length() + "\r\n\r\n{");
    assertOthersAreServed();

    sockets.get(0).getOutputStream().write(body.substring(1).getBytes(US_ASCII));

    assertThat(statusLine(sockets.get(0))).contains("200");
  }

  @Test
  void aBodyInChunksIsAskedForAndOneOverTheLimitIsRefused() throws IOException {
    open(
        1,
        api(),
        head("POST /v1/statements", token)
            + "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n");
    Socket socket = sockets.get(0);
    assertThat(statusLine(socket)).contains("100");

    socket
        .getOutputStream()
        .write(("100000\r\n" + " ".repeat(1 << 20) + "\r\n").repeat(9).getBytes(US_ASCII));
    socket.getOutputStream().write("0\r\n\r\n".getBytes(US_ASCII));

    assertThat(statusLine(socket)).contains("413");
  }

  @Test
  void clientsWithoutATokenStarveNobody() throws IOException {
    open(SHARE, api(), head("POST /v1/statements", "wrong") + ONE_BYTE_OF_TWO);
    open(SHARE, face(), head("POST " + COMMIT, "wrong") + ONE_BYTE_OF_TWO);
    open(10, api(), (head("GET /openapi.json", "") + "\r\n").repeat(200));

    assertOthersAreServed();
  }

  @Test
  void theOldestConnectionWithoutARequestMakesWay() throws IOException {
    open(1, api(), head("POST /v1/statements", token) + ONE_BYTE_OF_TWO);
    assertOthersAreServed();
    open(2_100, api(), "GET /hea");

    assertOthersAreServed();
    assertThat(statusLine(sockets.get(1))).as("closed").isNull();
    sockets.get(0).getOutputStream().write('}');
    assertThat(statusLine(sockets.get(0))).contains("400");
  }

  @Test
  void aCommitBeyondTheFacesShareIsNotToldThatItFailed() throws IOException {
    open(SHARE + 1, face(), head("POST " + COMMIT, token) + ONE_BYTE_OF_TWO);

    assertThat(statusLine(firstAnswered())).contains("500");
    assertOthersAreServed();
  }

  @Test
  void longPollsHoldNoThreadAndAllGetTheirAnswer() throws IOException {
    UUID id = query("running");
    open(SHARE + 1, api(), head("GET /v1/statements/" + id + "?wait_seconds=60", token) + "\r\n");
    Socket refused = firstAnswered();
    assertOthersAreServed();
    assertThat(answered()).containsExactly(refused);

    TestWorkers.send(
        workers.api, TestWorkers.ADMIN, "POST", "/v1/statements/" + id + "/cancel", "");

    for (Socket socket : sockets) {
      assertThat(statusLine(socket)).contains(socket.equals(refused) ? "429" : "200");
    }
  }

  @Test
  void slowReadersHoldNoThread() throws IOException {
    UUID id = query("succeeded");
    workers.execute(
        "INSERT INTO junction.query_pages VALUES ('%s', 0, '[[\"' || repeat('x', 6000000) || '\"]]')"
            .formatted(id));
    open(
        12,
        api(),
        head("GET /v1/statements/" + id + "/pages/0", token) + "Connection: close\r\n\r\n");
    await().atMost(PATIENCE).until(() -> answered().size() == 12);

    assertOthersAreServed();
    assertThat(new String(sockets.get(0).getInputStream().readAllBytes(), US_ASCII))
        .hasSizeGreaterThan(6_000_000)
        .endsWith("x\"]],\"next\":null,\"total_rows\":null,\"truncated\":false}");
  }

  @Test
  void aWorkspacesLedgerRoutesTakeHalfOfTheDatabasePoolAtMost() throws Exception {
    try (java.sql.Connection other = workers.connect();
        java.sql.Statement sql = other.createStatement()) {
      // Stands for queries of the history that take long.
      other.setAutoCommit(false);
      sql.execute("LOCK TABLE junction.operations");
      open(40, api(), head("GET /v1/statements", token) + "\r\n");
      await().atMost(PATIENCE).until(() -> workers.waitingForLocks() >= 8);

      assertThat(viewer(neighbour).statusCode()).isEqualTo(200);
      assertThat(workers.waitingForLocks()).isEqualTo(8);
      other.rollback();
    }
    for (Socket socket : sockets) {
      assertThat(statusLine(socket)).contains("200");
    }
  }

  @Test
  void lookupsOfUnknownTokensWaitWithoutAThread() throws Exception {
    try (java.sql.Connection other = workers.connect();
        java.sql.Statement sql = other.createStatement()) {
      // Stands for a PostgreSQL that does not answer.
      other.setAutoCommit(false);
      sql.execute("LOCK TABLE junction.tokens");
      for (int i = 0; i < 40; i++) {
        open(1, api(), head("GET /v1/viewer", "wrong" + i) + "\r\n");
        open(1, face(), head("GET /v1/main/namespaces", "wrong" + i) + "\r\n");
      }
      await().atMost(PATIENCE).until(() -> workers.waitingForLocks() >= 8);

      assertThat(TestWorkers.get(workers.api, "/health").statusCode()).isEqualTo(200);
      assertThat(workers.waitingForLocks()).isEqualTo(8);
      other.rollback();
    }
    assertThat(statusLine(sockets.get(0))).contains("401");
    assertThat(statusLine(sockets.get(1))).contains("401");
    assertOthersAreServed();
  }

  private void assertOthersAreServed() throws IOException {
    assertThat(TestWorkers.get(workers.api, "/health").statusCode()).isEqualTo(200);
    assertThat(
            TestWorkers.send(
                    workers.api,
                    neighbour,
                    "POST",
                    "/v1/statements",
                    "{\"sql\": \"SHOW CATALOGS\"}")
                .body())
        .contains("succeeded");
    try (Socket socket = connect(face(), head("GET /v1/main/namespaces", neighbour) + "\r\n")) {
      assertThat(statusLine(socket)).contains("200");
    }
    for (Javalin server : List.of(api(), face())) {
      QueuedThreadPool threads = (QueuedThreadPool) server.jettyServer().threadPool();
      await().atMost(PATIENCE).until(threads::getUtilizedThreads, busy -> busy < 3);
    }
  }

  private UUID query(String state) {
    UUID id = UUID.randomUUID();
    workers.execute(
        """
        INSERT INTO junction.queries (id, workspace_id, principal, verb, sql, credential_hash, admitted, state, columns, pages, heartbeat_at)
        SELECT '%s', id, 'ana', 'SELECT', '', uuid_send(gen_random_uuid()), '{}', '%s', '[]', 1, now() + interval '1 hour'
        FROM junction.workspaces WHERE name = '%s'
        """
            .formatted(id, state, workspace));
    return id;
  }

  private static HttpResponse<String> viewer(String bearer) {
    return TestWorkers.send(workers.api, bearer, "GET", "/v1/viewer", "");
  }

  private static String head(String call, String bearer) {
    return call + " HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer " + bearer + "\r\n";
  }

  private void open(int count, Javalin server, String request) throws IOException {
    for (int i = 0; i < count; i++) {
      sockets.add(connect(server, request));
    }
  }

  private static Socket connect(Javalin server, String request) throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(16 << 10);
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port()));
    socket.getOutputStream().write(request.getBytes(US_ASCII));
    return socket;
  }

  private Socket firstAnswered() {
    return await().atMost(PATIENCE).until(this::answered, some -> !some.isEmpty()).get(0);
  }

  private List<Socket> answered() throws IOException {
    List<Socket> answered = new ArrayList<>();
    for (Socket socket : sockets) {
      if (socket.getInputStream().available() > 0) {
        answered.add(socket);
      }
    }
    return answered;
  }

  private static String statusLine(Socket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
  }

  private static Javalin api() {
    return workers.api.api();
  }

  private static Javalin face() {
    return Objects.requireNonNull(workers.face.face());
  }
}
