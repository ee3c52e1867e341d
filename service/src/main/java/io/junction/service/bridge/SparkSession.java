package io.junction.service.bridge;

import io.junction.contract.Parameters;
import io.junction.contract.Waiting;
import io.junction.protocol.EngineReport;
import io.junction.service.Watch;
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
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.Plan;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sparkproject.io.grpc.Context;
import org.sparkproject.io.grpc.StatusRuntimeException;

/** A Spark session that runs one statement. */
public final class SparkSession {
  private static final Logger LOG = LoggerFactory.getLogger(SparkSession.class);

  /** Spark closes a session that gets no call for an hour, even while a statement runs in it. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

  private final SparkBridge bridge;
  private final UUID id;

  /** Sent with each call, so that a restarted server refuses it and starts no blank session. */
  private final String serverSideId;

  private final InstalledPlugin plugin;
  private volatile @Nullable String stop;
  private volatile boolean mayYetStopSpark;
  private long lastKeepAlive;

  /** Asks in the session itself, since the server may have been replaced at any time before. */
  SparkSession(SparkBridge bridge, UUID id, String serverSideId) {
    this.bridge = bridge;
    this.id = id;
    this.serverSideId = serverSideId;
    this.plugin = askForPlugin();
  }

  private InstalledPlugin askForPlugin() {
    ConfigRequest request =
        InstalledPlugin.request(id).setClientObservedServerSideSessionId(serverSideId).build();
    return InstalledPlugin.of(bridge.briefly().config(request));
  }

  /** Makes a session now, for a statement that found none made ahead. */
  static SparkSession fresh(SparkBridge bridge, Map<String, String> settings) {
    UUID id = UUID.randomUUID();
    ConfigRequest request = configuring(id, settings).build();
    return bridge.call(
        stub -> new SparkSession(bridge, id, stub.config(request).getServerSideSessionId()));
  }

  /** The request that sets these, and makes the session if Spark does not know it. */
  static ConfigRequest.Builder configuring(UUID session, Map<String, String> settings) {
    ConfigRequest.Set.Builder set = ConfigRequest.Set.newBuilder();
    settings.forEach(
        (key, value) -> set.addPairs(KeyValue.newBuilder().setKey(key).setValue(value)));
    return ConfigRequest.newBuilder()
        .setSessionId(session.toString())
        .setUserContext(SparkBridge.USER)
        .setOperation(ConfigRequest.Operation.newBuilder().setSet(set));
  }

  public UUID id() {
    return id;
  }

  /** The id of the stop that cut this session's statement short, if one did. */
  public Optional<String> stop() {
    return Optional.ofNullable(stop);
  }

  /**
   * Whether the statement's call has ended while its harm may be still to come. Spark does not
   * notice a cancel while it folds constants or works on one row.
   */
  public boolean mayYetStopSpark() {
    return mayYetStopSpark;
  }

  /** The id of the run of the server that has this session. */
  public String serverStart() {
    return plugin.start();
  }

  InstalledPlugin plugin() {
    return plugin;
  }

  /** False, and the session is released, if Spark has lost it. */
  boolean configure(Map<String, String> settings) {
    try {
      var unused =
          bridge
              .briefly()
              .config(
                  configuring(id, settings)
                      .setClientObservedServerSideSessionId(serverSideId)
                      .build());
      return true;
    } catch (StatusRuntimeException e) {
      LOG.debug("Spark session {} is lost", id, e);
      release();
      return false;
    }
  }

  /** Plans a query and runs no job. */
  void plan(String sql) {
    AnalyzePlanRequest.Explain.Builder explain =
        AnalyzePlanRequest.Explain.newBuilder()
            .setExplainMode(AnalyzePlanRequest.Explain.ExplainMode.EXPLAIN_MODE_SIMPLE)
            .setPlan(Plan.newBuilder().setRoot(relation(sql, Parameters.NONE)));
    var unused =
        bridge
            .briefly()
            .analyzePlan(
                AnalyzePlanRequest.newBuilder()
                    .setSessionId(id.toString())
                    .setUserContext(SparkBridge.USER)
                    .setExplain(explain)
                    .build());
  }

  /**
   * Runs a write.
   *
   * @param goOn asked twice a second on the calling thread; false stops the statement
   */
  public EngineReport write(String sql, Parameters parameters, BooleanSupplier goOn) {
    Command.Builder command =
        Command.newBuilder()
            .setSqlCommand(SqlCommand.newBuilder().setInput(relation(sql, parameters)));
    return run(Plan.newBuilder().setCommand(command).build(), response -> {}, goOn);
  }

  /**
   * Runs a query and hands over its rows in order, on another thread.
   *
   * @param mostRows where Spark stops, since it gathers a result in its driver's memory
   */
  public EngineReport query(
      String sql, Parameters parameters, int mostRows, RowSink sink, BooleanSupplier goOn) {
    Relation.Builder limited =
        Relation.newBuilder()
            .setLimit(Limit.newBuilder().setInput(relation(sql, parameters)).setLimit(mostRows));
    return run(
        Plan.newBuilder().setRoot(limited).build(),
        response -> ArrowRows.read(response, sink),
        goOn);
  }

  /** Makes a temporary view with the column {@code line}, of lines that each end in a line feed. */
  public EngineReport defineLines(String name, byte[] text, BooleanSupplier goOn) {
    return define(name, Relation.newBuilder().setLocalRelation(ArrowLines.relation(text)), goOn);
  }

  /** Makes a temporary view of a query. */
  public EngineReport defineView(String name, String sql, BooleanSupplier goOn) {
    return define(name, relation(sql, Parameters.NONE), goOn);
  }

  private EngineReport define(String name, Relation.Builder input, BooleanSupplier goOn) {
    Command.Builder command =
        Command.newBuilder()
            .setCreateDataframeView(
                CreateDataFrameViewCommand.newBuilder().setName(name).setInput(input));
    return run(Plan.newBuilder().setCommand(command).build(), response -> {}, goOn);
  }

  private EngineReport run(
      Plan plan, Consumer<ExecutePlanResponse> responses, BooleanSupplier goOn) {
    ExecutePlanRequest request =
        ExecutePlanRequest.newBuilder()
            .setSessionId(id.toString())
            .setClientObservedServerSideSessionId(serverSideId)
            .setUserContext(SparkBridge.USER)
            .setPlan(plan)
            .build();
    try (Context.CancellableContext call = Context.ROOT.withCancellation()) {
      mayYetStopSpark = true;
      Future<EngineReport> report =
          bridge.threads().submit(() -> execute(call, request, responses));
      lastKeepAlive = System.nanoTime();
      return Watch.result(report, () -> keptAlive(goOn))
          .orElseGet(
              () -> SparkFailures.interrupted(Waiting.Reason.RETRY, "The attempt was stopped."));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return SparkFailures.interrupted(Waiting.Reason.RETRY, "The worker is stopping.");
    } catch (ExecutionException e) {
      // Its rows were refused, so Spark had got as far as sending them.
      mayYetStopSpark = false;
      throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e);
    }
  }

  /** Any call will do. It is made on another thread, since this one heartbeats. */
  private boolean keptAlive(BooleanSupplier goOn) {
    if (System.nanoTime() - lastKeepAlive >= KEEP_ALIVE.toNanos()) {
      lastKeepAlive = System.nanoTime();
      var unused = bridge.threads().submit(this::askForPlugin);
    }
    return goOn.getAsBoolean();
  }

  private EngineReport execute(
      Context call, ExecutePlanRequest request, Consumer<ExecutePlanResponse> responses)
      throws Exception {
    long start = System.nanoTime();
    try {
      return call.call(
          () -> {
            bridge.stub().executePlan(request).forEachRemaining(responses);
            mayYetStopSpark = false;
            return new EngineReport.Succeeded(
                Duration.ofNanos(System.nanoTime() - start).toMillis());
          });
    } catch (StatusRuntimeException e) {
      mayYetStopSpark = Stops.mayFollow(e);
      stop = Stops.of(e, plugin.start(), this::survives).orElse(null);
      return stop != null
          ? SparkFailures.lost(e)
          : SparkFailures.report(e, this::details, this::survives);
    }
  }

  private FetchErrorDetailsResponse details(String errorId) {
    return bridge
        .briefly()
        .fetchErrorDetails(
            FetchErrorDetailsRequest.newBuilder()
                .setSessionId(id.toString())
                .setUserContext(SparkBridge.USER)
                .setErrorId(errorId)
                .build());
  }

  /**
   * Whether Spark can still run a job in this session, which it cannot once it is shutting down.
   */
  private boolean survives() {
    Plan job =
        Plan.newBuilder()
            .setRoot(relation("SELECT id FROM range(0, 1, 1, 1)", Parameters.NONE))
            .build();
    try {
      bridge
          .briefly()
          .executePlan(
              ExecutePlanRequest.newBuilder()
                  .setSessionId(id.toString())
                  .setClientObservedServerSideSessionId(serverSideId)
                  .setUserContext(SparkBridge.USER)
                  .setPlan(job)
                  .build())
          .forEachRemaining(response -> {});
      return true;
    } catch (StatusRuntimeException e) {
      // Spark is busy rather than gone.
      return e.getStatus().getCode() == org.sparkproject.io.grpc.Status.Code.DEADLINE_EXCEEDED;
    }
  }

  private static Relation.Builder relation(String sql, Parameters parameters) {
    return Relation.newBuilder().setSql(Literals.bind(parameters).setQuery(sql));
  }

  void release() {
    bridge.release(id);
  }
}
