package io.junction.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.JunctionClient;
import io.junction.console.ProxiedConsole;
import io.junction.contract.Json;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.deployment.Deployment.Node;
import io.junction.lab.Alone;
import io.junction.lab.Inspector;
import io.junction.lab.Lab;
import io.junction.lab.Needs;
import io.junction.lab.Outside;
import io.junction.lab.S3Server;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.junction.starter.Junction;
import io.junction.temporal.Schedules;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job on a deployment that has everything at once. See {@link Deployment}. */
@Needs({"minio", "chromium", "chromedriver"})
@SystemTest(workers = 0, restUpstream = true, settings = S3Server.SETTING)
@Alone
class DeploymentIT {
  private static final String WORKSPACE = "tenant_acme";
  private static final String PRIVATE = "private_4711";

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private Lab lab;
  private Deployment deployment;
  private Inspector inspector;
  private String jwt;
  private JunctionClient ana;

  @Test
  void theArchiveWritesOnceThroughALostReplyAndAKilledWorker(Lab shared, @TempDir Path temporary)
      throws Exception {
    lab = shared;
    Path directory = Files.createDirectory(temporary.resolve("outside the checkout"));
    CompletableFuture<Path> example =
        CompletableFuture.supplyAsync(() -> Shipped.example(directory));
    try (Deployment running = new Deployment(lab, directory)) {
      deployment = running;
      deployment.start();
      assertThat(deployment.junction(lab.stack().adminToken(), "--version"))
          .isEqualToIgnoringNewLines("junction " + Shipped.version());
      signUp();

      committed(ana.run("CREATE TABLE accounts (id INT, name STRING, balance INT)"));
      Statement insert = insertAndResend();
      assertTheAuditorCountsAcrossProcesses();
      mergeAndLoseTheReply();
      Statement failed = ana.run("UPDATE accounts SET balance = " + PRIVATE);
      assertThat(failed.error().message()).contains(PRIVATE);

      List<Fault> held = onEachWorker(FaultAction.holdRequest());
      Statement update =
          ana.start(
              StatementRequest.of("UPDATE accounts SET balance = balance + 5"),
              "interest",
              Duration.ZERO);
      Node stalled = whoseCommitIsHeld(held);
      UUID delete = deleteWithoutPayloadKeys();
      assertAll(
          this::assertAWriteWaitsForItsTurn,
          () -> {
            stalled.process().kill();
            held.forEach(Fault::release);
          },
          () -> depositAndCrashBeforeDroppingTheKey(example.get(), directory),
          () -> assertThat(committed(ana.await(update.id())).attempts()).isEqualTo(1),
          () -> committed(ana.await(delete)),
          this::assertEachWriteIsInTheTableOnce,
          () ->
              assertThat(deployment.junction(jwt, "sql", "SELECT sum(balance) FROM accounts"))
                  .contains("161"),
          () ->
              assertThat(SparkCluster.executorLogs(deployment.sparkHome))
                  .anySatisfy(log -> assertThat(log).content().contains("Finished task")),
          this::assertTheFaceTakesJwts,
          () -> assertEncrypted(insert),
          () -> assertEncrypted(failed),
          this::assertPruningIsScheduled,
          this::assertMetrics,
          () -> assertLogs(insert),
          this::assertTheConsoleTakesJwtsBehindAProxy);
    } finally {
      example.handle((jar, failure) -> true).join();
      Shipped.unlink(directory);
    }
  }

  private void signUp() throws Exception {
    deployment.junction(lab.stack().adminToken(), "workspace", "create", WORKSPACE);
    // The test counts the table's snapshots.
    admin().workspaces().change(WORKSPACE, Tenancy.WorkspaceChange.upkeep(null, false));
    admin().tokens().create(WORKSPACE, new Tenancy.NewToken("ana", "owner", false));
    jwt = deployment.identity.jwt(WORKSPACE, "ana", Duration.ofHours(1));
    ana = JunctionClient.create(deployment.api.address(), jwt);
    inspector = new Inspector(lab, WORKSPACE);
  }

  private Statement insertAndResend() {
    StatementRequest request =
        StatementRequest.of(
                "INSERT INTO accounts VALUES (1, :name, 100), (2, '" + PRIVATE + "', 200)")
            .withParameters(Map.of("name", PRIVATE));
    Statement first = committed(ana.run(request, "opening"));
    Statement again = ana.run(request, "opening");
    assertThat(again.id()).isEqualTo(first.id());
    assertThat(again.replayed()).isTrue();
    assertThat(first.engine()).isEqualTo(Statement.WORKER_ENGINE);
    return first;
  }

  private void mergeAndLoseTheReply() {
    List<Fault> lost = onEachWorker(FaultAction.dropReply());
    committed(
        ana.run(
            """
            MERGE INTO accounts a USING (SELECT * FROM VALUES (1, 1), (4, 40) AS v (id, amount)) d ON a.id = d.id
            WHEN MATCHED THEN UPDATE SET balance = balance + amount
            WHEN NOT MATCHED THEN INSERT (id, name, balance) VALUES (d.id, 'new', amount)
            """));
    await().atMost(PATIENCE).until(() -> lost.stream().anyMatch(fault -> fault.timesFired() == 1));
    lost.forEach(Fault::cancel);
    assertThat(lost).extracting(Fault::timesFired).containsExactlyInAnyOrder(0, 1);
  }

  /** The face sees the table being loaded, and another process counts the statement. */
  private void assertTheAuditorCountsAcrossProcesses() {
    long verdicts = admin().upkeep().auditor().verdicts();
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                ana.run("SELECT * FROM accounts").error() == null
                    && admin().upkeep().auditor().verdicts() > verdicts);
  }

  /** Its history starts unencrypted, like one from before the keys were set. */
  private UUID deleteWithoutPayloadKeys() {
    try (Junction plain = Junction.connect(lab.stack().temporalAddress(), Deployment.NAMESPACE)) {
      return plain.as(WORKSPACE, "ana").start("DELETE FROM accounts WHERE id = 2", "closing").id();
    }
  }

  private Node whoseCommitIsHeld(List<Fault> held) {
    await().atMost(PATIENCE).until(() -> held.stream().anyMatch(fault -> fault.timesFired() == 1));
    held.forEach(Fault::cancel);
    return deployment.workflows.get(held.get(0).timesFired() == 1 ? 0 : 1);
  }

  private void assertAWriteWaitsForItsTurn() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(
            () ->
                assertThat(
                        deployment.workflows.stream().map(DeploymentIT::metrics).collect(joining()))
                    .containsPattern("junction_open_entries\\{waiting_for=\"turn\"} 1")
                    .containsPattern("junction_turn_waits_total [1-9]"));
  }

  private void assertEachWriteIsInTheTableOnce() {
    assertThat(inspector.rows("accounts", "*"))
        .containsExactlyInAnyOrder("1|" + PRIVATE + "|116", "4|new|45");
    assertThat(inspector.snapshots("accounts"))
        .extracting(s -> s.summary().get("carbon.principal"))
        .containsExactly("ana", "ana", "ana", "ana", "ana");
    assertThat(inspector.table("accounts").location()).startsWith(S3Server.WAREHOUSE);
    inspector.assertInvariants();
  }

  private void depositAndCrashBeforeDroppingTheKey(Path jar, Path directory) throws IOException {
    Function<List<String>, String> deposits =
        arguments ->
            Command.run(
                directory,
                Map.of("JUNCTION_PAYLOAD_KEYS", Deployment.PAYLOAD_KEYS),
                Stream.concat(
                        Stream.of(Command.jdk("java"), "-XX:TieredStopAtLevel=1", "-jar", jar),
                        arguments.stream())
                    .toArray());
    List<String> send =
        List.of("send", lab.stack().temporalAddress(), Deployment.NAMESPACE, WORKSPACE, "ana");
    String key = deposits.apply(List.of("add", "1", "10"));
    Path kept = directory.resolve("outbox").resolve(key);
    String statement = Files.readString(kept);

    assertThat(deposits.apply(send)).isEqualTo(key + " succeeded");
    assertThat(kept).doesNotExist();
    Files.writeString(kept, statement);
    assertThat(deposits.apply(send)).isEqualTo(key + " had succeeded before");
  }

  private void assertTheFaceTakesJwts() throws Exception {
    String table = "/v1/main/namespaces/default/tables/accounts";
    String expired = deployment.identity.jwt(WORKSPACE, "ana", Duration.ofHours(-1));
    String stranger = deployment.identity.jwt(WORKSPACE, "eve", Duration.ofHours(1));
    String homeless = deployment.identity.jwt("nowhere", "ana", Duration.ofHours(1));

    assertThat(Stream.of(jwt, expired, stranger, homeless))
        .map(token -> new Outside(deployment.faceAddress, token).get(table).status())
        .containsExactly(200, 401, 404, 403);
    assertThat(
            new Outside(deployment.api.address(), jwt)
                .get("/v1/workspace", "Junction-User", "root")
                .status())
        .isEqualTo(403);

    // A copy of a refused commit may have been stalled since before its JWT expired.
    String commit =
        """
        {"requirements": [], "updates": [{"action": "add-snapshot", "snapshot": {"snapshot-id": 4711,
          "sequence-number": 99, "timestamp-ms": 1, "manifest-list": "s3://lake/none"}}]}
        """;
    assertThat(new Outside(deployment.faceAddress, expired).post(table, commit).status())
        .isEqualTo(401);
    assertThat(count("SELECT count(*) FROM junction.refused_snapshots WHERE snapshot_id = 4711"))
        .isOne();
  }

  private void assertEncrypted(Statement write) {
    WorkflowClient keyless =
        WorkflowClient.newInstance(
            lab.temporal().getWorkflowServiceStubs(),
            WorkflowClientOptions.newBuilder().setNamespace(Deployment.NAMESPACE).build());
    assertThat(
            new String(keyless.fetchHistory(write.workflowId()).getHistory().toByteArray(), UTF_8))
        .contains("binary/encrypted", "JunctionOutcome")
        .doesNotContain(PRIVATE, "INSERT INTO", "UPDATE accounts");
  }

  private void assertPruningIsScheduled() throws SQLException {
    String old = "SELECT count(*) FROM junction.access_events WHERE at < '2001-01-01'";
    assertThat(
            count(
                "WITH aged AS (UPDATE junction.access_events SET at = '2000-01-01' WHERE object = 'main.default.accounts' RETURNING 1) SELECT count(*) FROM aged"))
        .isPositive();
    ScheduleClient.newInstance(
            lab.temporal().getWorkflowServiceStubs(),
            ScheduleClientOptions.newBuilder().setNamespace(Deployment.NAMESPACE).build())
        .getHandle(Schedules.PRUNE)
        .trigger();
    await().atMost(PATIENCE).until(() -> count(old) == 0);
  }

  private void assertMetrics() {
    Node survivor =
        deployment.workflows.stream()
            .filter(node -> node.process().alive())
            .findFirst()
            .orElseThrow();
    assertThat(metrics(survivor))
        .containsPattern("junction_step_seconds_count\\{step=\"admit\"} [1-9]")
        .containsPattern("junction_step_seconds_count\\{step=\"execute\"} [1-9]")
        .doesNotContain(WORKSPACE, "accounts", "\"ana\"");
    // An entry is counted where it is closed.
    assertThat(metrics(deployment.face))
        .containsPattern("junction_operations_closed_total\\{outcome=\"committed\"} [1-9]");
  }

  private void assertLogs(Statement insert) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Node node : deployment.nodes()) {
      lines.addAll(Files.readAllLines(node.process().log()));
    }
    assertThat(lines).allMatch(line -> line.startsWith("{"));
    assertThat(lines)
        .map(line -> Json.read(line, JsonNode.class).path("operation_id").asText())
        .contains(insert.id().toString());
    assertThat(String.join("\n", lines))
        .doesNotContain(
            jwt,
            lab.stack().adminToken(),
            deployment.spark.token,
            Deployment.PAYLOAD_KEYS,
            lab.s3().environment().get("AWS_SECRET_ACCESS_KEY"),
            "(secret)");
  }

  /** It comes last, since it adds a row. */
  private void assertTheConsoleTakesJwtsBehindAProxy() throws Exception {
    String expired = deployment.identity.jwt(WORKSPACE, "ana", Duration.ofHours(-1));
    try (ProxiedConsole console = new ProxiedConsole(deployment.api.address())) {
      console.signIn(expired, jwt, "ana in " + WORKSPACE);
      console.write("accounts", "INSERT INTO accounts VALUES (99, 'console', 0)");
      assertThat(console.download("SELECT name FROM accounts WHERE id = 99")).contains("console");
      console.assertNothingWentAstray();
    }
    assertThat(inspector.rows("accounts", "name")).containsOnlyOnce("console");
  }

  private List<Fault> onEachWorker(FaultAction action) {
    return deployment.workflows.stream()
        .map(node -> node.faults().once(Match.commit("accounts"), action))
        .toList();
  }

  private JunctionClient admin() {
    return JunctionClient.create(deployment.api.address(), lab.stack().adminToken());
  }

  private long count(String sql) throws SQLException {
    try (Connection connection = lab.jdbc();
        PreparedStatement query = connection.prepareStatement(sql);
        ResultSet row = query.executeQuery()) {
      assertThat(row.next()).isTrue();
      return row.getLong(1);
    }
  }

  private static String metrics(Node node) {
    return new Outside(node.address(), null).get("/metrics").body();
  }

  private static Statement committed(Statement write) {
    assertThat(write.outcome()).as("%s", write).isEqualTo(Outcome.COMMITTED);
    return write;
  }
}
