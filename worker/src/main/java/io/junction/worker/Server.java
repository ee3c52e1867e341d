package io.junction.worker;

import com.google.inject.Guice;
import com.google.inject.Injector;
import io.javalin.Javalin;
import io.junction.activities.PruneActivity;
import io.junction.activities.UpkeepActivities;
import io.junction.activities.WriteActivities;
import io.junction.commit.Lake;
import io.junction.contract.JunctionException;
import io.junction.face.Face;
import io.junction.ledger.Pruner;
import io.junction.ledger.Store;
import io.junction.ledger.db.Database;
import io.junction.ledger.query.Queries;
import io.junction.service.read.Reads;
import io.junction.service.upkeep.Purge;
import io.junction.sql.SqlParser;
import io.junction.worker.api.Api;
import io.junction.worker.settings.JwtSettings;
import io.junction.worker.settings.Setting;
import io.junction.worker.settings.Settings;
import io.junction.worker.settings.WorkerRole;
import io.junction.worker.settings.WorkerSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker, wired together for its roles. It keeps no state of its own, so any number can run.
 */
final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final Settings settings;
  private final Lake lake;
  private final Injector injector;
  private final Health health;
  private final @Nullable Runner runner;
  private final @Nullable Reads reads;
  private final @Nullable Javalin face;
  private final Javalin api;

  private Server(
      Settings settings, Lake lake, PrometheusMeterRegistry metrics, @Nullable Runner runner) {
    this.settings = settings;
    this.lake = lake;
    this.health = new Health(new Meters(lake.store(), metrics));
    this.runner = runner;
    this.injector = Guice.createInjector(new Wiring(settings, lake, runner));
    health.watch("postgres", lake.store().db()::ping);
    if (runner != null) {
      health.watch("temporal", runner.temporal()::ping);
      health.watchSpark(runner.engine().spark());
      if (settings.plays(WorkerRole.WORKFLOWS)) {
        registerSteps(settings, lake, runner);
      }
    }
    health.watch("catalog", lake.upstream()::ping);
    health.watch("storage", lake.storage()::ping);

    String host = settings.get(WorkerSettings.HOST);
    face =
        settings.plays(WorkerRole.FACE)
            ? listening(
                settings,
                WorkerSettings.FACE_PORT,
                port ->
                    Face.start(lake, host, port, settings.get(WorkerSettings.WORKSPACE_REQUESTS)))
            : null;
    if (runner != null && settings.plays(WorkerRole.API)) {
      Api.Services services = services(settings, lake, runner, health);
      reads = services.reads();
      api = listening(settings, WorkerSettings.API_PORT, port -> Api.start(services, host, port));
    } else {
      reads = null;
      api =
          listening(settings, WorkerSettings.API_PORT, port -> Api.startProbes(health, host, port));
    }
  }

  /** Serves HTTP as soon as PostgreSQL is there. The other services may come later. */
  static Server start(Settings settings) {
    PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    if (!settings.runsStatements()) {
      return new Server(settings, lake(settings, metrics), metrics, null);
    }
    CompletableFuture<SqlParser> parser =
        CompletableFuture.supplyAsync(
            () -> SqlParser.open(settings.get(WorkerSettings.ENGINE_CLASSPATH_FILE)));
    TemporalHost temporal = new TemporalHost(settings, metrics);
    Lake lake = lake(settings, metrics);
    return new Server(settings, lake, metrics, Runner.of(settings, lake, loaded(parser), temporal));
  }

  /** Waits for the services that this worker's roles need. */
  void connect() {
    if (runner != null) {
      runner.connect();
    }
    LOG.info(
        "The worker is up: roles {}, {} on port {}{}",
        settings.get(WorkerSettings.ROLES).stream().map(WorkerRole::code).toList(),
        settings.plays(WorkerRole.API) ? "API" : "probes",
        settings.get(WorkerSettings.API_PORT),
        face == null ? "" : ", face on port " + settings.get(WorkerSettings.FACE_PORT));
  }

  /** Takes no new work and lets running statements finish. The face goes last: they need it. */
  void drain() {
    LOG.info("Draining");
    health.drain();
    try {
      if (runner != null) {
        Duration patience = settings.get(WorkerSettings.DRAIN_TIME);
        long end = System.nanoTime() + patience.toNanos();
        runner.temporal().drain(patience);
        if (reads != null) {
          reads.drain(Duration.ofNanos(Math.max(0, end - System.nanoTime())));
        }
        runner.changes().close();
      }
      health.awaitIdle(Duration.ofSeconds(2));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    api.stop();
    if (face != null) {
      face.stop();
    }
    lake.auditor().close();
    if (runner != null) {
      runner.engine().spark().close();
      runner.temporal().close();
    }
    lake.store().db().close();
    LOG.info("Drained");
  }

  @Nullable Javalin face() {
    return face;
  }

  Javalin api() {
    return api;
  }

  private static Lake lake(Settings settings, MeterRegistry metrics) {
    Database db = new Database(settings.get(WorkerSettings.POSTGRES_URL));
    String key = WorkerSettings.POSTGRES_URL.key();
    Patience.await(
        "PostgreSQL",
        Duration.ofMinutes(1),
        db::ping,
        why -> new Settings.Invalid(key + " names a database that cannot be reached: " + why));
    try {
      db.migrate();
    } catch (JunctionException e) {
      throw new Settings.Invalid(key + " names a database that cannot be migrated: " + e.detail());
    }
    Store store =
        Store.on(
            db,
            settings.get(WorkerSettings.KEY_LIFETIME),
            new Queries.Retention(
                settings.get(WorkerSettings.RESULT_LIFETIME),
                Math.max(
                        settings.get(WorkerSettings.WORKSPACE_RESULT_MIB),
                        2L * settings.get(WorkerSettings.RESULT_MIB))
                    << 20),
            JwtSettings.issuer(settings).orElse(null));

    return LakeWiring.open(settings, store, metrics);
  }

  private static SqlParser loaded(CompletableFuture<SqlParser> parser) {
    try {
      return parser.join();
    } catch (CompletionException e) {
      throw new Settings.Invalid(
          WorkerSettings.ENGINE_CLASSPATH_FILE.key()
              + " does not lead to Spark's parser: "
              + e.getCause());
    }
  }

  private static void registerSteps(Settings settings, Lake lake, Runner runner) {
    Pruner pruner =
        new Pruner(
            lake.store(),
            settings.get(WorkerSettings.KEY_LIFETIME),
            settings.get(WorkerSettings.EVENT_LIFETIME));
    runner
        .temporal()
        .register(
            new WriteActivities(lake, runner.engine(), runner.runs(), runner.changes()),
            new UpkeepActivities(
                lake,
                runner.engine().spark(),
                runner.runs(),
                settings.get(WorkerSettings.RATIFY_ABORT_LIMIT)),
            new PruneActivity(
                pruner, new Purge(lake, settings.get(WorkerSettings.DROP_RETENTION))));
  }

  private static Api.Services services(Settings settings, Lake lake, Runner runner, Health health) {
    Reads.ResultLimit limit =
        new Reads.ResultLimit(
            settings.get(WorkerSettings.RESULT_ROWS),
            (long) settings.get(WorkerSettings.RESULT_MIB) << 20);
    return new Api.Services(
        lake,
        runner.engine(),
        new Reads(lake, runner.engine(), limit),
        runner.runs(),
        runner.changes(),
        runner.temporal().client(),
        health,
        settings.get(WorkerSettings.ADMIN_TOKEN),
        settings.get(WorkerSettings.WORKSPACE_REQUESTS),
        settings.find(WorkerSettings.TEMPORAL_UI_URL).orElse(null));
  }

  private static Javalin listening(
      Settings settings, Setting<Integer> port, IntFunction<Javalin> start) {
    try {
      return start.apply(settings.get(port));
    } catch (io.javalin.util.JavalinException e) {
      throw new Settings.Invalid(
          "%s is %d, and that port cannot be used on %s (%s). Free it, or choose another."
              .formatted(
                  port.key(),
                  settings.get(port),
                  settings.get(WorkerSettings.HOST),
                  WorkerSettings.HOST.key()));
    }
  }
}
