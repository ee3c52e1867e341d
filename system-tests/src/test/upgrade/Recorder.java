import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.client.JunctionClient;
import io.junction.contract.Json;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.OperationRequests;
import io.junction.contract.Origin;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.local.LocalStack;
import io.junction.local.LocalWorker;
import io.junction.local.faults.Action;
import io.junction.local.faults.Fault;
import io.junction.local.faults.Faults;
import io.junction.local.faults.Match;
import io.junction.starter.Junction;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowStub;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Uses a release of Junction, and kills it with writes under way. The script {@code record} runs it
 * on that release's classes. A write's key names its case, and so does its table.
 */
public final class Recorder {
  private static final String WORKSPACE = "shop";

  private final LocalStack stack;
  private final LocalWorker worker;
  private final Faults faults;
  private final Connection db;
  private final WorkflowClient temporal;
  private final JunctionClient admin;
  private final JunctionClient owner;
  private final ObjectNode recording = Json.mapper().createObjectNode();

  private Recorder(LocalStack stack, Faults faults) throws SQLException {
    this.stack = stack;
    this.faults = faults;
    worker = stack.addWorker();
    worker.configure(Map.of("JUNCTION_FACE_URL", faults.proxyTo(worker.face()).toString()));
    stack.start();
    db = DriverManager.getConnection(stack.jdbcUrl() + "&currentSchema=junction,public");
    temporal =
        WorkflowClient.newInstance(
            WorkflowServiceStubs.newServiceStubs(
                WorkflowServiceStubsOptions.newBuilder().setTarget(stack.temporalAddress()).build()));
    admin = JunctionClient.create(worker.api(), stack.adminToken());
    admin.workspaces().create(WORKSPACE);
    owner = JunctionClient.create(worker.api(), token("owner", "owner").token());
  }

  public static void main(String[] arguments) throws Exception {
    try (LocalStack stack = LocalStack.in(Path.of(arguments[0]));
        Faults faults = new Faults()) {
      Recorder recorder = new Recorder(stack, faults);
      recorder.finishedWork();
      recorder.runningWrites();
      recorder.stop();
    }
    System.exit(0);
  }

  private void finishedWork() throws Exception {
    run("schema", "CREATE SCHEMA sales");
    run("create", "CREATE TABLE sales.orders (id INT, item STRING) PARTITIONED BY (item)");
    run("insert", "INSERT INTO sales.orders VALUES (1, 'tea'), (2, 'jam')");
    run("update", "UPDATE sales.orders SET id = 20 WHERE id = 2");
    note("undo", owner.undo(run("undone", "DELETE FROM sales.orders WHERE id = 1").id()));
    run("view", "CREATE VIEW sales.teas AS SELECT id FROM sales.orders WHERE item = 'tea'");
    run("derived", "CREATE TABLE dropped AS SELECT id FROM sales.orders");
    run("drop", "DROP TABLE dropped");
    note("failed", owner.run("INSERT INTO sales.orders SELECT 1 DIV (id - id), item FROM sales.orders"));
    note("dry_run", owner.run(StatementRequest.of("DELETE FROM sales.orders").withDryRun(true), null));
    run("loaded_table", "CREATE TABLE loaded (id INT, n INT)");
    LoadRequest load =
        LoadRequest.of("loaded", LoadMode.APPEND).withOrigin(new Origin("o-1", "c-1", "t-1", "a-1"));
    note("loaded", owner.tables().load(load, "id,n\n1,1\n".getBytes(), "loaded"));
    run("copy", "CREATE TABLE copied AS SELECT id FROM sales.orders");
    run("query", "SELECT id, item FROM sales.orders ORDER BY id");

    token("ana", null);
    owner.access().grant(new Tenancy.Grant("ana", null, "reader", "main.sales"));
    owner.tokens().revoke(WORKSPACE, token("revoked", "owner").id());

    for (JsonNode id : recording.get("ids")) {
      answer("/v1/statements/" + id.asText());
    }
    for (String table : List.of("sales.orders", "loaded", "copied")) {
      answer("/v1/tables/" + table);
    }
    answer("/v1/workspace");
    answer("/v1/workspaces/" + WORKSPACE + "/tokens");
  }

  /** Triggers keep each write at its stage for as long as it takes, and go before the dump. */
  private void runningWrites() throws Exception {
    for (String table :
        "in_spark uploaded reached not_reached landed unopened claimed old_name".split(" ")) {
      run("create_" + table + "_table", "CREATE TABLE " + table + " AS SELECT 1 AS id, 1 AS n");
    }
    answer("/v1/grants");
    Statement claim = owner.operations().open(new OperationRequests.Open("claimed", true, 3600));
    note("claim", claim);
    recording.withObject("/tokens").put("claim", claim.credential());

    sql(
        """
        CREATE SCHEMA holds;
        CREATE FUNCTION holds.fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'held'; END $$;
        CREATE FUNCTION holds.skip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
        CREATE TRIGGER hold_open BEFORE INSERT ON operations FOR EACH ROW
          WHEN (NEW.key = 'unopened') EXECUTE FUNCTION holds.fail();
        CREATE TRIGGER hold_change BEFORE UPDATE ON operations FOR EACH ROW
          WHEN (NEW.key = 'reached' AND NEW.intent = 'landed'
            OR NEW.key IN ('landed', 'landed_rename', 'cancel_recorded') AND NEW.outcome <> 'open'
            OR NEW.key IN ('cancel_signalled', 'cancel_in_temporal') AND NEW.cancel_requested)
          EXECUTE FUNCTION holds.fail();
        CREATE TRIGGER hold_create BEFORE INSERT ON iceberg_tables FOR EACH ROW EXECUTE FUNCTION holds.skip();
        CREATE TRIGGER hold_commit BEFORE UPDATE ON iceberg_tables FOR EACH ROW
          WHEN (NEW.table_name = '%s') EXECUTE FUNCTION holds.skip()
        """
            .formatted(sql("SELECT upstream_name FROM datasets WHERE name = 'not_reached'")));

    start("reached", "UPDATE reached SET n = n + 1", "intent = 'unresolved'");
    start("landed", "INSERT INTO landed VALUES (2, 2)", "intent = 'landed'");
    start("landed_rename", "ALTER TABLE old_name RENAME TO new_name", "intent = 'landed'");
    String unresolved = "intent = 'unresolved' AND waiting IS NOT NULL";
    start("not_reached", "UPDATE not_reached SET n = n + 1", unresolved);
    start("create_not_reached", "CREATE TABLE create_not_reached AS SELECT 1 AS id, 1 AS n", unresolved);

    try (Junction starter = Junction.connect(stack.temporalAddress())) {
      StatementRequest late =
          StatementRequest.of("INSERT INTO unopened VALUES (2, 2)").withTimeout(Duration.ofSeconds(60));
      UUID id = starter.as(WORKSPACE, "owner").start(late, "unopened").id();
      recording.withObject("/ids").put("unopened", id.toString());
      awaitActivity("unopened", "Open");
    }

    // Spark has written the files of these three, and their commits never reach the face.
    List<Fault> held =
        Stream.of("in_spark", "created", "uploaded")
            .map(table -> faults.always(Match.commit(table), Action.holdRequest()))
            .toList();
    start("in_spark", "UPDATE in_spark SET n = n + 1", "attempt_state = 'bound'");
    start("created", "CREATE TABLE created AS SELECT 1 AS id, 1 AS n", "attempt_state = 'bound'");
    LoadRequest load = LoadRequest.of("uploaded", LoadMode.APPEND);
    note("uploaded", owner.tables().startLoad(load, "id,n\n2,2\n".getBytes(), "uploaded", Duration.ZERO));
    held.forEach(Fault::awaitFired);

    String queued = "waiting IS NOT NULL";
    start("queued", "UPDATE in_spark SET n = n * 10", queued);
    for (String key : List.of("cancel_recorded", "cancel_signalled", "cancel_in_temporal")) {
      start(key, "UPDATE in_spark SET n = -1", queued);
    }
    workflow("cancel_recorded").signal("cancel");
    workflow("cancel_signalled").signal("cancel");
    workflow("cancel_in_temporal").cancel();
    awaitActivity("cancel_recorded", "Close");
    awaitActivity("cancel_signalled", "Cancel");
    awaitActivity("cancel_in_temporal", "Cancel");
    awaitActivity("reached", "Confirm");
    awaitActivity("landed", "Close");
  }

  private void stop() throws Exception {
    worker.process().kill();
    recording.put("stopped_at", Instant.now().toString());
    sql("DROP SCHEMA holds CASCADE");
    Path directory = stack.directory();
    Files.writeString(directory.resolve("recording.json"), recording.toPrettyString());
    Process dump =
        new ProcessBuilder("pg_dump", "--inserts", "--no-owner", "--file=dump.sql", stack.postgresUrl())
            .directory(directory.toFile())
            .inheritIO()
            .start();
    if (dump.waitFor() != 0) {
      throw new IllegalStateException("pg_dump failed.");
    }
  }

  private Tenancy.TokenInfo token(String principal, String role) {
    Tenancy.TokenInfo token = admin.tokens().create(WORKSPACE, new Tenancy.NewToken(principal, role, false));
    recording.withObject("/tokens").put(principal, token.token());
    return token;
  }

  private Statement run(String key, String sql) {
    Statement statement = owner.run(StatementRequest.of(sql), key);
    if (statement.state() != State.SUCCEEDED) {
      throw new IllegalStateException(sql + ": " + statement.error());
    }
    note(key, statement);
    return statement;
  }

  /** Starts a write, and waits until its row in the ledger meets the condition. */
  private void start(String key, String sql, String condition) throws Exception {
    note(key, owner.start(StatementRequest.of(sql), key, Duration.ZERO));
    await(key, () -> sql("SELECT id FROM operations WHERE key = '%s' AND (%s)".formatted(key, condition)) != null);
  }

  private void awaitActivity(String key, String type) throws Exception {
    await(
        key,
        () ->
            workflow(key).describe().getRawDescription().getPendingActivitiesList().stream()
                .anyMatch(activity -> activity.getActivityType().getName().equals(type)));
  }

  private static void await(String key, Callable<Boolean> reached) throws Exception {
    for (int tries = 0; !reached.call(); tries++) {
      if (tries == 300) {
        throw new IllegalStateException("The write " + key + " did not reach its stage.");
      }
      Thread.sleep(100);
    }
  }

  private WorkflowStub workflow(String key) {
    return temporal.newUntypedWorkflowStub("write-" + recording.at("/ids/" + key).asText());
  }

  private void note(String name, Statement statement) {
    recording.withObject("/ids").put(name, statement.id().toString());
  }

  /** Keeps what the API answers the owner. */
  private void answer(String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(worker.api() + path))
            .header("Authorization", "Bearer " + recording.at("/tokens/owner").asText())
            .build();
    HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IllegalStateException(path + ": " + response.body());
    }
    recording.withObject("/answers").set(path, Json.read(response.body(), JsonNode.class));
  }

  /** The first value of the result, or null. */
  private String sql(String text) throws SQLException {
    try (java.sql.Statement statement = db.createStatement()) {
      if (!statement.execute(text)) {
        return null;
      }
      ResultSet rows = statement.getResultSet();
      return rows.next() ? rows.getString(1) : null;
    }
  }
}
