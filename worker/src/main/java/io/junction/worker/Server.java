package io.junction.worker;

import io.javalin.Javalin;
import io.javalin.util.JavalinBindException;
import io.junction.activities.Engine;
import io.junction.activities.bridge.SparkBridge;
import io.junction.activities.gate.Limits;
import io.junction.activities.read.Reads;
import io.junction.activities.upkeep.UpkeepActivities;
import io.junction.activities.write.Runs;
import io.junction.activities.write.WriteActivities;
import io.junction.catalog.Lake;
import io.junction.catalog.face.Face;
import io.junction.ledger.Store;
import io.junction.ledger.db.Changes;
import io.junction.ledger.db.Database;
import io.junction.sql.SqlParser;
import io.junction.worker.api.Api;
import io.junction.worker.settings.Setting;
import io.junction.worker.settings.Settings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker, wired together. It keeps no state of its own, so any number can run. */
final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final Settings settings;
  private final Lake lake;
  private final Engine engine;
  private final Changes changes;
  private final Reads reads;
  private final TemporalHost temporal;
  private final Health health;
  private final Javalin face;
  private final Javalin api;

  private Server(
      Settings settings,
      Database db,
      PrometheusMeterRegistry metrics,
      SqlParser parser,
      TemporalHost temporal) {
    this.settings = settings;
    this.temporal = temporal;
    Store store =
        Store.on(db, settings.get(Settings.KEY_LIFETIME), settings.get(Settings.RESULT_LIFETIME));
    lake = LakeWiring.open(settings, store, metrics);
    engine = engine(settings, lake, parser);
    changes = Changes.listen(db.address());
    reads =
        new Reads(
            lake,
            engine,
            new Reads.ResultLimit(
                settings.get(Settings.RESULT_ROWS),
                (long) settings.get(Settings.RESULT_MIB) << 20));
    Runs runs = new Runs(temporal.client(), store.turns());
    temporal.register(
        new WriteActivities(lake, engine, runs, changes),
        new UpkeepActivities(
            lake, engine.spark(), runs, settings.get(Settings.RATIFY_ABORT_LIMIT)));
    health = new Health(lake, engine.spark(), temporal, metrics);
    String host = settings.get(Settings.HOST);
    face = listening(Settings.FACE_PORT, port -> Face.start(lake, host, port));
    api =
        listening(
            Settings.API_PORT,
            port ->
                Api.start(
                    new Api.Services(
                        lake,
                        engine,
                        reads,
                        runs,
                        changes,
                        temporal.client(),
                        health,
                        settings.get(Settings.ADMIN_TOKEN)),
                    host,
                    port));
  }

  /** Serves HTTP as soon as PostgreSQL is there. The other services may come later. */
  static Server start(Settings settings) {
    CompletableFuture<SqlParser> parser =
        CompletableFuture.supplyAsync(
            () -> SqlParser.open(settings.get(Settings.ENGINE_CLASSPATH_FILE)));
    TemporalHost temporal = new TemporalHost(settings);
    Database db = new Database(settings.get(Settings.POSTGRES_URL));
    Patience.await(
        "PostgreSQL",
        Duration.ofMinutes(1),
        db::ping,
        why ->
            new Settings.Invalid(
                Settings.POSTGRES_URL.key() + " names a database that cannot be reached: " + why));
    db.migrate();
    return new Server(
        settings,
        db,
        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
        parser.join(),
        temporal);
  }

  /** Waits for Temporal and Spark. Refuses a Spark server whose parser differs from the gate's. */
  void connect() {
    Patience.forever("Temporal", temporal::start);
    Patience.forever("Spark", engine.spark()::ping);
    engine
        .spark()
        .mismatch()
        .ifPresent(
            why -> {
              throw new Settings.Invalid(Settings.SPARK_URL.key() + " is not valid: " + why);
            });
    LOG.info(
        "The worker is up: API on port {}, face on port {}",
        settings.get(Settings.API_PORT),
        settings.get(Settings.FACE_PORT));
  }

  /** Takes no new work and lets running statements finish. The face goes last: they need it. */
  void drain() {
    LOG.info("Draining");
    health.drain();
    Duration patience = settings.get(Settings.DRAIN_TIME);
    long end = System.nanoTime() + patience.toNanos();
    try {
      temporal.drain(patience);
      reads.drain(Duration.ofNanos(Math.max(0, end - System.nanoTime())));
      changes.close();
      health.awaitIdle(Duration.ofSeconds(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    api.stop();
    face.stop();
    lake.auditor().close();
    engine.spark().close();
    lake.store().db().close();
    LOG.info("Drained");
  }

  private Javalin listening(Setting<Integer> port, IntFunction<Javalin> start) {
    try {
      return start.apply(settings.get(port));
    } catch (JavalinBindException e) {
      throw new Settings.Invalid(
          port.key()
              + " is "
              + settings.get(port)
              + ", and that port cannot be used on "
              + settings.get(Settings.HOST)
              + ". Free it, or choose another.");
    }
  }

  private static Engine engine(Settings settings, Lake lake, SqlParser parser) {
    SparkBridge spark;
    try {
      spark = new SparkBridge(settings.get(Settings.SPARK_URL), parser.sparkVersion());
    } catch (IllegalArgumentException e) {
      throw new Settings.Invalid(
          Settings.SPARK_URL.key() + " is not valid: it must look like sc://host:port/;token=….");
    }
    String faceUrl =
        settings
            .find(Settings.FACE_URL)
            .orElse(
                "http://" + settings.get(Settings.HOST) + ":" + settings.get(Settings.FACE_PORT));
    Limits.PerWorkspace limits =
        new Limits.PerWorkspace(
            settings.get(Settings.WORKSPACE_RATE),
            settings.get(Settings.WORKSPACE_QUEUE),
            settings.get(Settings.WORKSPACE_WRITES),
            settings.get(Settings.WORKSPACE_QUERIES));
    return Engine.of(lake, parser, spark, faceUrl, settings.get(Settings.DELETE_GUARD), limits);
  }
}
