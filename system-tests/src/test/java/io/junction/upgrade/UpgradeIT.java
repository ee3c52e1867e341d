package io.junction.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Origin;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.contract.Upkeep;
import io.junction.lab.Inspector;
import io.junction.lab.Lab;
import io.junction.lab.Outside;
import io.junction.lab.OwnStack;
import io.junction.lab.Setup;
import io.junction.local.LocalWorker;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import io.junction.protocol.WorkflowIds;
import io.junction.starter.Junction;
import io.junction.starter.WriteHandle;
import io.junction.temporal.Schedules;
import io.junction.temporal.TaskQueues;
import io.temporal.client.WorkflowStub;
import io.temporal.client.schedules.ScheduleClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.connect.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Today's code on what the last release left when it was killed. {@code Recorder} shows how each
 * write got to its stage. Each table of a running write began with the row {@code 1|1}.
 */
@OwnStack
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeIT {
  private static final String WORKSPACE = "shop";

  private static ReleasedData data;
  private static Lab lab;
  private static LocalWorker worker;
  private static JunctionClient owner;
  private static Inspector inspector;

  @BeforeAll
  static void upgrade() throws Exception {
    data = new ReleasedData("349df4b");
    lab = data.lab;
    data.restoreDatabase();
    lab.use(Setup.USUAL);
    worker = lab.workers().get(0);
    owner = client("owner");
    // The tests require that no entry is open, which one of the schedule's could be.
    owner.workspaces().change(WORKSPACE, Tenancy.WorkspaceChange.upkeep(null, false));
    inspector = new Inspector(lab, WORKSPACE);
  }

  @AfterAll
  static void stop() throws Exception {
    data.close();
  }

  @Order(1)
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "reached, reached, 1|2",
    "not_reached, not_reached, 1|2",
    "create_not_reached, create_not_reached, 1|1",
    "landed, landed, 1|1 2|2",
    "landed_rename, new_name, 1|1",
    "created, created, 1|1",
    "uploaded, uploaded, 1|1 2|2",
    // One adds 1, the one behind it multiplies by 10, and three cancelled ones would set -1.
    "queued, in_spark, 1|20",
    "in_spark, in_spark, 1|20"
  })
  void aWriteThatWasRunningLandsOnce(String key, String table, String rows) {
    assertThat(end(key).state()).as("%s", end(key)).isEqualTo(State.SUCCEEDED);
    assertThat(inspector.rows(table, "*")).containsExactlyInAnyOrder(rows.split(" "));
  }

  @Order(2)
  @Test
  void aWorkspaceFromTheReleaseKeepsEverything() {
    assertThat(owner.workspaces().current().retentionSeconds()).isNull();
    assertThat(owner.tables().describe("sales.orders").retentionSeconds()).isNull();
  }

  @Order(2)
  @ParameterizedTest
  @CsvSource({"cancel_recorded", "cancel_signalled", "cancel_in_temporal"})
  void aCancellationIsKept(String key) {
    assertThat(end(key).state()).isEqualTo(State.CANCELLED);
    assertThat(inspector.rows("in_spark", "*")).containsExactly("1|20");
  }

  /** Temporal's times are those of the recording, so its minute has long passed. */
  @Order(2)
  @Test
  void aWriteWithoutAnEntryKeepsItsDeadline() {
    Statement late = await().ignoreExceptions().until(() -> end("unopened"), Statement::ended);

    assertThat(late.error().code()).isEqualTo(ErrorCode.TIMEOUT);
    assertThat(inspector.rows("unopened", "*")).containsExactly("1|1");
  }

  @Order(2)
  @Test
  void theApiAnswersAsItDid() {
    Outside api = new Outside(worker.api(), data.recording.tokens().get("owner"));
    assertThat(data.recording.answers()).hasSizeGreaterThan(20);
    data.recording.answers().forEach((path, then) -> assertHolds(path, then, api.get(path).json()));
  }

  @Order(3)
  @Test
  void tablesViewsAndRightsAreAsTheyWere() {
    assertThat(query(client("ana"), "SELECT * FROM sales.teas")).containsExactly("[1]");
    assertThat(
            query(owner, "SELECT id FROM sales.orders VERSION AS OF " + end("insert").snapshotId()))
        .containsExactlyInAnyOrder("[1]", "[2]");
    assertThat(end("undone").undoneBy()).isEqualTo(id("undo"));
    assertThatThrownBy(() -> client("ana").run("DELETE FROM sales.orders"))
        .hasMessageContaining("TABLE_WRITE_DATA");
    assertThat(
            new Outside(worker.api(), data.recording.tokens().get("revoked"))
                .get("/v1/workspace")
                .status())
        .isEqualTo(401);
  }

  @Order(3)
  @Test
  void keysStillHold() {
    String insert = "INSERT INTO sales.orders VALUES (1, 'tea'), (2, 'jam')";
    LoadRequest load =
        LoadRequest.of("loaded", LoadMode.APPEND)
            .withOrigin(new Origin("o-1", "c-1", "t-1", "a-1"));

    assertThat(owner.run(StatementRequest.of(insert), "insert").id()).isEqualTo(id("insert"));
    assertThat(
            owner
                .tables()
                .load(load, "id,n\n1,1\n".getBytes(StandardCharsets.UTF_8), "loaded")
                .id())
        .isEqualTo(id("loaded"));
    assertThat(owner.run(StatementRequest.of("UPDATE reached SET n = n + 1"), "reached").id())
        .isEqualTo(id("reached"));
    assertThatThrownBy(() -> owner.run(StatementRequest.of(insert), "update"))
        .hasMessageContaining("different request");
    assertThat(inspector.rows("sales.orders", "*")).containsExactlyInAnyOrder("1|tea", "20|jam");
  }

  @Order(4)
  @Test
  void whatTheReleaseDidCanBeReversed() {
    assertThat(owner.undo(id("loaded")).error()).isNull();
    assertThat(owner.undrop("dropped").error()).isNull();

    assertThat(inspector.rows("loaded", "*")).isEmpty();
    assertThat(inspector.rows("dropped", "*")).containsExactlyInAnyOrder("1", "20");
  }

  @Order(4)
  @Test
  void anotherEngineCommitsUnderItsOpenClaim() {
    String credential = data.recording.tokens().get("claim");
    try (SparkSession engine =
        lab.spark()
            .newSession(
                "engine",
                worker.face(),
                Map.of("warehouse", "main", "header.Authorization", "Bearer " + credential))) {
      engine.sql("INSERT INTO engine.default.claimed VALUES (2, 2)").collectAsList();
    }

    assertThat(end("claim").snapshotId())
        .isEqualTo(inspector.table("claimed").currentSnapshot().snapshotId());
    assertThat(inspector.rows("claimed", "*")).containsExactlyInAnyOrder("1|1", "2|2");
  }

  @Order(5)
  @Test
  void aHistoryThatDoesNotReplayStartsOverAndOneOfThisCodeDoesNot() throws Exception {
    owner.workspaces().change(WORKSPACE, Tenancy.WorkspaceChange.ofWritesInWorker(false));
    Fault held = lab.faceFaults().once(Match.commit("landed"), FaultAction.holdRequest());
    UUID own =
        owner
            .start(StatementRequest.of("INSERT INTO landed VALUES (3, 3)"), "own", Duration.ZERO)
            .id();
    held.awaitFired();
    String ownRun = runOf(own);
    worker.process().kill();
    WriteHandle other =
        Junction.using(lab.temporal())
            .as(WORKSPACE, "owner")
            .start("INSERT INTO landed VALUES (4, 4)", "other");
    CompletableFuture<Statement> waiting =
        CompletableFuture.supplyAsync(other::await, task -> new Thread(task).start());
    OtherSteps.begin(lab.temporal(), TaskQueues.WRITES, WorkflowIds.of(other.id()));
    lab.temporal()
        .newUntypedWorkflowStub("Census", Schedules.upkeep("census", Schedules.TIMEOUT, "A test"))
        .start();
    OtherSteps.begin(lab.temporal(), TaskQueues.UPKEEP, "census");

    worker.process().start();

    assertThat(waiting.get(60, TimeUnit.SECONDS).state()).isEqualTo(State.SUCCEEDED);
    WorkflowStub census = lab.temporal().newUntypedWorkflowStub("census");
    assertThat(census.getResult(60, TimeUnit.SECONDS, Upkeep.CensusReport.class).matched())
        .isPositive();
    assertThat(owner.await(own).state()).isEqualTo(State.SUCCEEDED);
    assertThat(runOf(own)).isEqualTo(ownRun);
    assertThat(inspector.rows("landed", "*")).containsExactlyInAnyOrder("1|1", "2|2", "3|3", "4|4");
  }

  @Order(6)
  @Test
  void upkeepGoesOnAndNothingIsLeftOver() {
    var ratify =
        ScheduleClient.newInstance(lab.temporal().getWorkflowServiceStubs())
            .getHandle(Schedules.RATIFY);
    long runs = ratify.describe().getInfo().getNumActions();
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              ratify.trigger();
              assertThat(ratify.describe().getInfo().getNumActions()).isGreaterThan(runs + 1);
              inspector.assertInvariants();
            });
  }

  /** A field may have been added. Times were moved, and only have to be there. */
  private static void assertHolds(String where, JsonNode then, JsonNode now) {
    assertThat(now.getNodeType()).as(where).isEqualTo(then.getNodeType());
    if (then.isObject()) {
      then.properties()
          .forEach(
              field ->
                  assertHolds(
                      where + " " + field.getKey(), field.getValue(), now.path(field.getKey())));
    } else if (then.isArray()) {
      assertThat(now.size()).as(where).isEqualTo(then.size());
      for (int i = 0; i < then.size(); i++) {
        assertHolds(where + " " + i, then.get(i), now.get(i));
      }
    } else if (!where.matches(".*[ _]at")) {
      assertThat(now.asText()).as(where).isEqualTo(then.asText());
    }
  }

  private static JunctionClient client(String principal) {
    return JunctionClient.create(worker.api(), data.recording.tokens().get(principal));
  }

  private static List<String> query(JunctionClient client, String sql) {
    return client.rows(client.run(sql)).map(String::valueOf).toList();
  }

  private static UUID id(String key) {
    return data.recording.ids().get(key);
  }

  private static Statement end(String key) {
    return owner.get(id(key), Duration.ofSeconds(60));
  }

  private static String runOf(UUID id) {
    return lab.temporal()
        .newUntypedWorkflowStub(WorkflowIds.of(id))
        .describe()
        .getExecution()
        .getRunId();
  }
}
