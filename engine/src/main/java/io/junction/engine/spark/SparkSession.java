package io.junction.engine.spark;

import io.junction.contract.Parameters;
import io.junction.contract.Waiting;
import io.junction.engine.Polling;
import io.junction.engine.RowSink;
import io.junction.engine.Scope;
import io.junction.engine.Upload;
import io.junction.protocol.EngineReport;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.spark.connect.proto.*;
import org.apache.spark.connect.proto.AnalyzePlanRequest;
import org.apache.spark.connect.proto.AnalyzePlanRequest.Explain.ExplainMode;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.Plan;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.io.grpc.Context;
import org.sparkproject.io.grpc.Status;
import org.sparkproject.io.grpc.StatusRuntimeException;

/** A Spark session that runs one statement. */
final class SparkSession {
  private static final Logger LOG = LoggerFactory.getLogger(SparkSession.class);

  /** Spark closes a session that gets no call for an hour, even while a statement runs in it. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

  private final SparkClient client;
  private final UUID id;

  /** Sent with each call, so that a restarted server refuses it and starts no blank session. */
  private final String serverSideId;

  private final InstalledPlugin plugin;
  private volatile @Nullable String crash;
  private volatile boolean mayYetCrash;
  private long lastKeepAlive;

  /** Asks in the session itself, since the server may have been replaced at any time before. */
  SparkSession(SparkClient client, UUID id, String serverSideId) {
    this.client = client;
    this.id = id;
    this.serverSideId = serverSideId;
    this.plugin = askForPlugin();
  }

  private InstalledPlugin askForPlugin() {
    return InstalledPlugin.of(config(InstalledPlugin.request(id)));
  }

  private ConfigResponse config(ConfigRequest.Builder request) {
    return client
        .withShortTimeout()
        .config(request.setClientObservedServerSideSessionId(serverSideId).build());
  }

  /** Makes a session now, for a statement that found none made ahead. */
  static SparkSession fresh(SparkClient client, Map<String, String> settings) {
    UUID id = UUID.randomUUID();
    ConfigRequest request = configuring(id, settings).build();
    return client.call(
        stub -> new SparkSession(client, id, stub.config(request).getServerSideSessionId()));
  }

  /** The request that sets these, and makes the session if Spark does not know it. */
  static ConfigRequest.Builder configuring(UUID session, Map<String, String> settings) {
    ConfigRequest.Set.Builder set = ConfigRequest.Set.newBuilder();
    settings.forEach(
        (key, value) -> set.addPairs(KeyValue.newBuilder().setKey(key).setValue(value)));
    return ConfigRequest.newBuilder()
        .setSessionId(session.toString())
        .setUserContext(SparkClient.USER)
        .setOperation(ConfigRequest.Operation.newBuilder().setSet(set));
  }

  UUID id() {
    return id;
  }

  /** The id of the crash that cut this session's statement short, if one did. */
  Optional<String> crash() {
    return Optional.ofNullable(crash);
  }

  /**
   * Whether the statement may still crash Spark, although its call has ended. Spark does not notice
   * a cancel while it folds constants or works on one row.
   */
  boolean mayYetCrash() {
    return mayYetCrash;
  }

  InstalledPlugin plugin() {
    return plugin;
  }

  /** False, and the session is released, if Spark has lost it. */
  boolean configure(Map<String, String> settings) {
    try {
      var unused = config(configuring(id, settings));
      return true;
    } catch (StatusRuntimeException e) {
      LOG.debug("Spark session {} is lost", id, e);
      release();
      return false;
    }
  }

  /** Plans a query and runs no job. */
  void plan(String sql) {
    AnalyzePlanRequest.Builder request =
        AnalyzePlanRequest.newBuilder()
            .setSessionId(id.toString())
            .setUserContext(SparkClient.USER);
    request
        .getExplainBuilder()
        .setExplainMode(ExplainMode.EXPLAIN_MODE_SIMPLE)
        .setPlan(queryPlan(sql));
    var unused = client.withShortTimeout().analyzePlan(request.build());
  }

  EngineReport write(Scope scope, @Nullable Upload upload, BooleanSupplier wanted) {
    if (upload != null) {
      EngineReport sent = UploadViews.define(upload, this, wanted);
      if (!(sent instanceof EngineReport.Succeeded)) {
        return sent;
      }
    }
    SqlCommand.Builder sql =
        SqlCommand.newBuilder().setInput(relation(StatementViews.sqlOf(scope), scope.parameters()));
    return StatementViews.around(
        scope, this, wanted, () -> run(Command.newBuilder().setSqlCommand(sql), wanted));
  }

  /**
   * Runs a query and hands over its rows in order, on another thread.
   *
   * @param maxRows where Spark stops, since it gathers a result in its driver's memory
   */
  EngineReport query(Scope scope, int maxRows, RowSink sink, BooleanSupplier wanted) {
    Limit.Builder limited =
        Limit.newBuilder().setInput(relation(scope.sql(), scope.parameters())).setLimit(maxRows);
    RowSink shown = ShowFilter.before(sink, scope);
    Relation.Builder query = Relation.newBuilder().setLimit(limited);
    return StatementViews.around(
        scope, this, wanted, () -> read(query, rows -> ArrowRows.read(rows, shown), wanted));
  }

  /** Hands over Spark's responses in order, on another thread. */
  EngineReport read(
      Relation.Builder relation, Consumer<ExecutePlanResponse> responses, BooleanSupplier wanted) {
    return run(Plan.newBuilder().setRoot(relation).build(), responses, wanted);
  }

  /** Makes a temporary view. */
  EngineReport define(String name, Relation.Builder input, BooleanSupplier wanted) {
    var view = CreateDataFrameViewCommand.newBuilder().setName(name).setInput(input);
    return run(Command.newBuilder().setCreateDataframeView(view), wanted);
  }

  private EngineReport run(Command.Builder command, BooleanSupplier wanted) {
    return run(Plan.newBuilder().setCommand(command).build(), response -> {}, wanted);
  }

  private EngineReport run(
      Plan plan, Consumer<ExecutePlanResponse> responses, BooleanSupplier wanted) {
    try (Context.CancellableContext call = Context.ROOT.withCancellation()) {
      mayYetCrash = true;
      Future<EngineReport> report =
          client.threads().submit(() -> execute(call, executing(plan), responses));
      lastKeepAlive = System.nanoTime();
      return Polling.await(report, () -> keptAlive(wanted)).orElseGet(SparkFailures::stopped);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return SparkFailures.interrupted(Waiting.Reason.RETRY, "The worker is stopping.");
    } catch (ExecutionException e) {
      // Its rows were refused, so Spark had got as far as sending them.
      mayYetCrash = false;
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    }
  }

  /** Any call will do. It is made on another thread, since this one heartbeats. */
  private boolean keptAlive(BooleanSupplier wanted) {
    if (System.nanoTime() - lastKeepAlive >= KEEP_ALIVE.toNanos()) {
      lastKeepAlive = System.nanoTime();
      var unused = client.threads().submit(this::askForPlugin);
    }
    return wanted.getAsBoolean();
  }

  private EngineReport execute(
      Context call, ExecutePlanRequest request, Consumer<ExecutePlanResponse> responses)
      throws Exception {
    long start = System.nanoTime();
    try {
      return call.call(
          () -> {
            client.stub().executePlan(request).forEachRemaining(responses);
            mayYetCrash = false;
            return new EngineReport.Succeeded(
                Duration.ofNanos(System.nanoTime() - start).toMillis());
          });
    } catch (StatusRuntimeException e) {
      mayYetCrash = Crashes.mayFollow(e);
      crash = Crashes.of(e, plugin.start(), this::survives).orElse(null);
      return crash != null
          ? SparkFailures.lost(e)
          : SparkFailures.report(e, sqlOf(request.getPlan()), this::details, this::survives);
    }
  }

  /** The text of {@link #write} or {@link #query}. Empty for any other call. */
  private static String sqlOf(Plan plan) {
    Relation statement =
        plan.hasCommand()
            ? plan.getCommand().getSqlCommand().getInput()
            : plan.getRoot().getLimit().getInput();
    return statement.getSql().getQuery();
  }

  private FetchErrorDetailsResponse details(String errorId) {
    var request =
        FetchErrorDetailsRequest.newBuilder()
            .setSessionId(id.toString())
            .setUserContext(SparkClient.USER);
    return client.withShortTimeout().fetchErrorDetails(request.setErrorId(errorId).build());
  }

  /** Whether Spark can still run a job in this session. It cannot while it shuts down. */
  private boolean survives() {
    Plan job = queryPlan("SELECT id FROM range(0, 1, 1, 1)");
    try {
      client.withShortTimeout().executePlan(executing(job)).forEachRemaining(response -> {});
      return true;
    } catch (StatusRuntimeException e) {
      // Spark is busy rather than gone.
      return e.getStatus().getCode() == Status.Code.DEADLINE_EXCEEDED;
    }
  }

  private ExecutePlanRequest executing(Plan plan) {
    return ExecutePlanRequest.newBuilder()
        .setSessionId(id.toString())
        .setClientObservedServerSideSessionId(serverSideId)
        .setUserContext(SparkClient.USER)
        .setPlan(plan)
        .build();
  }

  private static Plan queryPlan(String sql) {
    return Plan.newBuilder().setRoot(relation(sql, Parameters.NONE)).build();
  }

  static Relation.Builder relation(String sql, Parameters parameters) {
    return Relation.newBuilder().setSql(Literals.bind(parameters).setQuery(sql));
  }

  void release() {
    client.release(id);
  }
}
